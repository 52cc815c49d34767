// Bedded sandstone, granite, and the grass that grows on gentle slopes. Every pattern fades as it nears a pixel.
#include "shade/lighting.glsl"

const float ENCLOSED = 0.04, OPEN = 0.95, CAVE_LIGHT = 0.03;  // A vertex's u is its share of the sky.
const vec3 PALE_BED = vec3(1.3, 1.65, 2.0), DARK_BED = vec3(0.66, 0.42, 0.36), VARNISH = vec3(0.42, 0.38, 0.42);
const vec3 LUSH = vec3(0.06, 0.1, 0.026), DRY = vec3(0.22, 0.19, 0.07), SCRUB = vec3(0.02, 0.042, 0.018);
const vec3 LICHEN = vec3(0.21, 0.22, 0.08), FAR_ROCK = vec3(0.13, 0.115, 0.105), SNOW = vec3(0.85, 0.87, 0.92);
const vec2 GRASS_SLOPE = vec2(0.79, 0.83);  // The upward part of the normal, from bare to covered.
const float TREE_LINE = 380.0, SNOW_LINE = 860.0, LINE_FADE = 140.0;
const float CRAG = 70.0, BROAD = 15.0, COARSE = 2.1, FINE = 0.36, SPECKLE = 1.0 / 16.0, VAST = 140.0;  // Metres.
const float FADED = 0.75;  // The blur at which `resolved` reaches zero.
const uint LAYER_STRIDE = 0xCB1AB31Fu;

// A value about zero and its gradient for each unit, from one hash for each column of the lattice's cell.
vec4 solid_noise(vec3 at) {
    ivec2 cell = ivec2(floor(at.xz));
    uint layer = uint(int(floor(at.y))) * LAYER_STRIDE;
    uvec4 bits = layer + uvec4(cell.x + ivec4(0, 1, 0, 1)) * 0x8DA6B343u + uvec4(cell.y + ivec4(0, 0, 1, 1)) * 0xD8163841u;
    uvec4 above = bits + LAYER_STRIDE;
    vec4 low = vec4(ivec4((bits ^ bits >> 15) * 0x846CA68Bu)), rise = vec4(ivec4((above ^ above >> 15) * 0x846CA68Bu)) - low;
    vec3 within = fract(at), eased = within * within * (3.0 - 2.0 * within);
    vec4 corners = low + rise * eased.y;
    vec2 rows = mix(corners.xz, corners.yw, eased.x), steps = corners.yw - corners.xz;
    vec3 slope = vec3(mix(steps.x, steps.y, eased.z), bilinear(rise, eased.xz), rows.y - rows.x);
    return vec4(slope * 6.0 * within * (1.0 - within), mix(rows.x, rows.y, eased.z)) * exp2(-32.0);
}

// The lattice is turned askew, so that it shows on no level or upright face.
vec4 grain(Surface s, float size, float blur) {
    const mat3 ASKEW = mat3(0.8, 0.36, -0.48, 0.0, 0.8, 0.6, 0.6, -0.48, 0.64);
    vec4 noise = solid_noise(ASKEW * s.world / size);
    return vec4(noise.xyz * ASKEW, noise.w) * resolved(blur / size);
}

// Level beds: a tone about zero, and how fast it changes upward.
vec2 beds(float height, float thickness, float blur, uint seed) {
    float at = height / thickness, width = max(blur / thickness, 0.3);
    int bed = int(floor(at));
    vec2 tones = vec2(random(hash_cell(ivec2(bed, 0), seed), 3), random(hash_cell(ivec2(bed + 1, 0), seed), 3)) - 0.5;
    float share = beyond(fract(at), 0.5, min(width, 1.0));
    return vec2(mix(tones.x, tones.y, share), (tones.y - tones.x) * 4.0 * share * (1.0 - share)) * resolved(blur / thickness);
}

vec3 sandstone(Surface s, vec4 broad, vec4 coarse, inout vec3 bump) {
    float height = s.world.y + 2.5 * broad.w + 0.25 * coarse.w, blur = abs(s.across.y) + abs(s.down.y) + FINEST_BLUR;
    vec2 thick = beds(height, 6.5, blur, 1u), thin = beds(height, 1.3, blur, 2u), fine = beds(height, 0.27, blur, 3u);
    float tone = 1.3 * thick.x + 0.7 * thin.x + 0.35 * fine.x, steep = 1.0 - s.normal.y * s.normal.y;
    vec3 rock = s.colour * mix(vec3(1.0), tone > 0.0 ? PALE_BED : DARK_BED, saturate(abs(tone)));
    // Rain leaves dark streaks down cliffs.
    float streaks = mottle(s.world.xz + 0.03 * height, 1.7, s.blur, 4u) + 1.2 * broad.w;
    bump.y += (0.45 * thin.y + 0.35 * fine.y + 0.4 * thick.y) * steep;
    return rock * mix(vec3(1.0), VARNISH, saturate(2.2 * streaks - 0.2) * steep);
}

vec3 turf(Surface s, float dryness, float coarse, float fine) {
    vec3 grass = mix(LUSH, DRY, saturate(0.45 + dryness + 0.3 * coarse));
    return mix(grass, SCRUB, 0.8 * saturate(-7.0 * (dryness + 0.5 * coarse) - 1.6)) * (1.0 + 0.9 * fine);
}

Finish terrain_finish(Surface s, float open) {
    // The mean of the pixel's sides: the longer one alone would leave ground seen aslant bare.
    float blur = sqrt(s.blur * s.distance * lens.pixel);
    vec4 broad = grain(s, BROAD, blur), coarse = grain(s, COARSE, blur);
    // Once the finest grain has faded, its noise serves for the crags of far mountains.
    float remoteness = saturate(blur / FINE - FADED);
    vec4 fine = grain(s, remoteness > 0.0 ? CRAG : FINE, blur) * (remoteness > 0.0 ? 1.6 * remoteness : 1.0);
    float speckle = mottle(s.in_tile + s.world.y, SPECKLE, blur, 5u), vast = mottle(s.world.xz, VAST, blur, 6u);
    vec3 bump = 0.25 * broad.xyz + 0.4 * coarse.xyz + 0.28 * fine.xyz;

    vec3 bedded_bump = bump, rock = sandstone(s, broad, coarse, bedded_bump);
    bool is_granite = s.material == MATERIAL_GRANITE;
    vec3 granite = mix(s.colour, LICHEN, saturate(3.0 * (coarse.w + fine.w) + s.normal.y - 1.0));
    float upland = s.world.y + 2.0 * LINE_FADE * (vast + 0.4 * broad.w);
    rock = mix(rock, FAR_ROCK * (1.0 + broad.w), saturate(upland / TREE_LINE * 2.0 - 1.0));
    rock = (is_granite ? granite : rock) * (1.0 + 0.3 * coarse.w + 0.35 * fine.w + 0.4 * speckle);

    float level = s.normal.y + 0.16 * broad.w + 0.13 * coarse.w + 0.08 * fine.w;
    float grassy = smoothstep(GRASS_SLOPE.x, GRASS_SLOPE.y, level - 0.6 * saturate(0.7 - open));
    grassy *= float(s.material == MATERIAL_LAND) * saturate((TREE_LINE - upland) / LINE_FADE + 1.0);
    vec3 albedo = mix(rock, turf(s, 0.9 * vast + 0.6 * broad.w, coarse.w, 0.4 * fine.w + 1.2 * speckle), grassy);
    albedo = mix(albedo, SNOW, saturate((upland - SNOW_LINE) / LINE_FADE + 4.0 * (level - GRASS_SLOPE.y)) * float(upland > TREE_LINE));

    bump = mix(is_granite ? bump : bedded_bump, 0.3 * bump, grassy);
    Finish finish = matte(s, albedo);
    finish.normal = normalize(s.normal - bump + s.normal * dot(bump, s.normal));
    return finish;
}
