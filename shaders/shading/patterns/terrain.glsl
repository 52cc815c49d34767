// Bedded sandstone, granite, and the grass that grows on gentle slopes. Every pattern fades as it nears a pixel.
#include "common/solid_noise.glsl"
#include "shading/lighting.glsl"

const float ENCLOSED = 0.04, OPEN = 0.95, CAVE_LIGHT = 0.05;  // A vertex's u is the sky's visibility.
const vec3 PALE_BED = vec3(1.4, 1.9, 2.4), DARK_BED = vec3(0.6, 0.4, 0.38), VARNISH = vec3(0.45, 0.42, 0.48);
const vec3 LUSH = vec3(0.06, 0.1, 0.026), DRY = vec3(0.22, 0.19, 0.07), SCRUB = vec3(0.02, 0.042, 0.018);
const vec3 LICHEN = vec3(0.21, 0.22, 0.08), FAR_ROCK = vec3(0.13, 0.115, 0.105), SNOW = vec3(0.85, 0.87, 0.92);
const vec2 GRASS_SLOPE = vec2(0.79, 0.82);  // The upward part of the normal, from bare to covered.
const float TREE_LINE = 380.0, SNOW_LINE = 860.0, LINE_FADE = 140.0;
// The widths of patterns, and the thicknesses of beds, in metres.
const float VAST = 140.0, CRAG = 70.0, BROAD = 15.0, COARSE = 2.1, FINE = 0.36, SPECKLE = 1.0 / 16.0;
const float STREAK = 1.7, BUSH = 4.0;
const vec3 BEDS = vec3(6.5, 1.4, 0.3);
const float FADED = 0.75;  // The blur at which `resolved` reaches zero.
const float CRAG_ONSET = 0.2, CRAG_DEPTH = 1.4;

// How much each noise, from the coarsest to the finest that is used, adds to a pattern.
const vec2 BED_WARP = vec2(2.0, 0.3), STREAK_PATCHES = vec2(1.2, 0.3);
const vec2 BUSH_EDGES = vec2(0.5, 0.25), TURF_GRAIN = vec2(0.45, 1.1);
const vec3 BED_TONES = vec3(1.4, 0.7, 0.4), LEDGES = vec3(0.9, 1.1, 0.7), DRYNESS = vec3(0.9, 0.6, 0.3);
const vec3 ROCK_GRAIN = vec3(0.3, 0.35, 0.4), BUMPS = vec3(0.2, 0.24, 0.26);
const vec4 GRASS_EDGE = vec4(0.16, 0.13, 0.08, 0.05);

const vec2 STREAK_RAMP = vec2(2.2, 0.3), SCRUB_RAMP = vec2(-6.0, 1.1);  // Slope and offset.
const float STREAK_LEAN = 0.03, LEDGE_SHADOW = 0.35, LICHEN_EDGE = 3.0;
const float MEAN_DRYNESS = 0.45, BUSHINESS = 0.6, SCRUB_COVER = 0.7, TURF_SMOOTHING = 0.65;
const float GRASS_SKY = 0.7, SHADE_BARENESS = 0.6;  // Grass thins where it sees less than this share of the sky.
const float LINE_RAGGEDNESS = 0.4, SNOW_SLIDE = 6.0;

// The noises that all of terrain's materials share. The first three have a gradient, and a value in w.
struct Grains {
    vec4 broad, coarse, fine;
    float speckle, vast, blur;
};

// The lattice is turned askew, so that it shows on no level or upright face.
vec4 grain(Surface s, float size, float blur) {
    const mat3 ASKEW = mat3(0.8, 0.36, -0.48, 0.0, 0.8, 0.6, 0.6, -0.48, 0.64);
    vec4 noise = solid_noise(ASKEW * s.world / size);
    return vec4(noise.xyz * ASKEW, noise.w) * resolved(blur / size);
}

Grains grains_at(Surface s) {
    // The mean of the pixel's sides: the longer one alone would leave ground seen aslant bare.
    float blur = sqrt(s.blur * s.distance * lens.footprint);
    // Once the finest grain has faded, its noise serves for the crags of far mountains.
    float remoteness = saturate((blur / FINE - FADED) * CRAG_ONSET);
    vec4 fine = grain(s, remoteness > 0.0 ? CRAG : FINE, blur) * (remoteness > 0.0 ? CRAG_DEPTH * remoteness : 1.0);
    return Grains(grain(s, BROAD, blur), grain(s, COARSE, blur), fine,
                  mottle(s.in_tile + s.world.y, SPECKLE, blur, 5u), mottle(s.world.xz, VAST, blur, 6u), blur);
}

// Level beds: a tone about zero, and the ledge where one gives way to the next.
vec2 beds(float height, float thickness, float blur, uint seed) {
    const float SHARPEST = 0.14;
    int bed = int(floor(height / thickness));
    vec2 tones = vec2(random(hash_cell(ivec2(bed, 0), seed), 3), random(hash_cell(ivec2(bed + 1, 0), seed), 3)) - 0.5;
    float width = clamp(2.0 * blur / thickness, SHARPEST, 1.0), share = beyond(fract(height / thickness), 0.5, width);
    float ledge = (tones.y - tones.x) * 4.0 * share * (1.0 - share) * sqrt(SHARPEST / width);
    return vec2(mix(tones.x, tones.y, share), ledge) * resolved(blur / thickness);
}

// Its colour in rgb, and in a how far its ledges tilt the normal.
vec4 sandstone(Surface s, Grains g) {
    float height = s.world.y + BED_WARP.x * g.broad.w + BED_WARP.y * g.coarse.w;
    float blur = abs(s.across.y) + abs(s.down.y) + FINEST_BLUR;
    vec2 thick = beds(height, BEDS.x, blur, 1u), thin = beds(height, BEDS.y, blur, 2u);
    vec2 fine = beds(height, BEDS.z, blur, 3u);
    float tone = BED_TONES.x * thick.x + BED_TONES.y * thin.x + BED_TONES.z * fine.x;
    float steep = 1.0 - s.normal.y * s.normal.y;
    vec3 rock = s.colour * mix(vec3(1.0), tone > 0.0 ? PALE_BED : DARK_BED, saturate(abs(tone)));
    // Rain leaves dark streaks down cliffs.
    float streaks = mottle(s.world.xz + STREAK_LEAN * height, STREAK, s.blur, 4u)
                  + STREAK_PATCHES.x * g.broad.w + STREAK_PATCHES.y * g.coarse.w;
    rock *= mix(vec3(1.0), VARNISH, saturate(STREAK_RAMP.x * streaks - STREAK_RAMP.y) * steep * steep);
    return vec4(rock * (1.0 - LEDGE_SHADOW * abs(thin.y)),
                (LEDGES.y * thin.y + LEDGES.z * fine.y + LEDGES.x * thick.y) * steep);
}

vec3 granite(Surface s, Grains g) {
    return mix(s.colour, LICHEN, saturate(LICHEN_EDGE * (g.coarse.w + g.fine.w) + s.normal.y - 1.0));
}

// Grass, with bushes where it is lush. Far off they merge into woods.
vec3 turf(Surface s, Grains g) {
    float dryness = DRYNESS.x * g.vast + DRYNESS.y * g.broad.w;
    vec3 grass = mix(LUSH, DRY, saturate(MEAN_DRYNESS + dryness + DRYNESS.z * g.coarse.w));
    float bushes = mottle(s.world.zx, BUSH, g.blur, 7u) + BUSH_EDGES.x * g.coarse.w + BUSH_EDGES.y * g.fine.w;
    float scrub = saturate(SCRUB_RAMP.x * (dryness + BUSHINESS * bushes) - SCRUB_RAMP.y) * saturate(g.blur / SPECKLE);
    return mix(grass, SCRUB, SCRUB_COVER * scrub) * (1.0 + TURF_GRAIN.x * g.fine.w + TURF_GRAIN.y * g.speckle);
}

Finish terrain_finish(Surface s, float open) {
    Grains g = grains_at(s);
    vec4 bare = s.pattern == PATTERN_GRANITE ? vec4(granite(s, g), 0.0) : sandstone(s, g);
    float upland = s.world.y + 2.0 * LINE_FADE * (g.vast + LINE_RAGGEDNESS * g.broad.w);
    vec3 rock = mix(bare.rgb, FAR_ROCK, saturate(upland / TREE_LINE * 2.0 - 1.0));
    rock *= 1.0 + ROCK_GRAIN.x * g.coarse.w + ROCK_GRAIN.y * g.fine.w + ROCK_GRAIN.z * g.speckle;

    float level = s.normal.y + GRASS_EDGE.x * g.broad.w + GRASS_EDGE.y * g.coarse.w
                + GRASS_EDGE.z * g.fine.w + GRASS_EDGE.w * g.speckle;
    float grassy = smoothstep(GRASS_SLOPE.x, GRASS_SLOPE.y, level - SHADE_BARENESS * saturate(GRASS_SKY - open));
    grassy *= float(s.pattern == PATTERN_LAND) * saturate((TREE_LINE - upland) / LINE_FADE + 1.0);
    float snowy = saturate((upland - SNOW_LINE) / LINE_FADE + SNOW_SLIDE * (level - GRASS_SLOPE.y));
    Finish finish = matte(s, mix(mix(rock, turf(s, g), grassy), SNOW, snowy));

    vec3 bump = (BUMPS.x * g.broad.xyz + BUMPS.y * g.coarse.xyz + BUMPS.z * g.fine.xyz)
              * (1.0 - TURF_SMOOTHING * grassy);
    bump.y += bare.w * (1.0 - grassy);
    finish.normal = normalize(s.normal - bump + s.normal * dot(bump, s.normal));
    return finish;
}
