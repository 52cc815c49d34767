// Roofs, trim, trees, cars and street furniture. As in facade.glsl, choices are made with `mix`.
#include "shading/lighting.glsl"

const float LAMP_GLOW = 5.0, SIGN_GLOW = 1.1, FLOOD_GLOW = 1.3;
const vec3 UNLIT_LAMP = vec3(0.55);
const vec3 MARKING = vec3(0.75, 0.72, 0.6);
const float TILE_ROW = 0.33, TILE_WIDTH = 0.28, MEMBRANE_WIDTH = 2.4, AWNING_STRIPE = 0.5;
const float MEMBRANE_LENGTH = 4.0;  // In its widths.
const float TILE_SEAM = 0.22, AWNING_SEAM = 0.5, MEMBRANE_SEAM = 0.04;  // Shares of the pitch.
const vec2 TILE_SHADE = vec2(0.2, 0.45), AWNING_SHADE = vec2(0.45, 0.0);
const float MEMBRANE_SHADE = 0.25, FLOOD_FADE = 0.85;
const vec2 HALF_LETTER = vec2(0.11, 0.17);  // This and the next are shares of a helipad's width.
const float HALF_STROKE = 0.022, RING_RADIUS = 0.36, HALF_RING = 0.018;
// Of metal, glass and gloss paint.
const vec3 ROUGHNESSES = vec3(0.6, 0.1, 0.25), MIRRORS = vec3(0.03, 0.12, 0.06), ALBEDOS = vec3(0.7, 0.25, 1.0);
const float METAL_TINT = 0.45;
// Of the coarse and the fine noise: metres, and then strengths.
const vec2 CLUMP_SIZES = vec2(1.1, 0.24), WEATHER_SIZES = vec2(6.0, 0.9);
const vec2 CLUMPING = vec2(0.9, 1.3), WEATHERING = vec2(0.38, 0.16);
const vec2 PATTERN_SLANT = vec2(0.83, -0.61);
const float CLUMP_TONE = 1.15, LEAF_TILT = 1.6, LEAF_LIFT = 0.35, LEAF_BLUR = 1.5;
const vec2 LEAF_TONE = vec2(0.82, 0.18);     // On a crown's side, and what its top gains.
const vec3 THROUGH_LEAF = vec3(0.9, 1.0, 0.4);
const vec3 LEAF_GLOW = vec3(0.05, 0.1, 0.3);  // In shade, in the sun and by lamplight.

vec3 flood_colour(uint seed) {
    float pick = random(seed, 2);
    vec3 colour = vec3(1.0, 0.12, 0.10);                                // Red.
    colour = mix(colour, vec3(0.75, 0.15, 1.0), bvec3(pick < 0.95));    // Violet.
    colour = mix(colour, vec3(0.1, 0.9, 0.65), bvec3(pick < 0.88));     // Green.
    colour = mix(colour, vec3(0.12, 0.35, 1.0), bvec3(pick < 0.80));    // Blue.
    colour = mix(colour, vec3(0.8, 0.88, 1.0), bvec3(pick < 0.66));     // White.
    return mix(colour, vec3(1.0, 0.66, 0.30), bvec3(pick < 0.42));      // Amber.
}

// A ring round an H.
float helipad_marking(Surface s) {
    vec2 at = abs(s.uv - 0.5);
    float blur = s.blur / s.cell.x;
    float legs = band(at.x - HALF_LETTER.x, HALF_STROKE, blur) * band(at.y, HALF_LETTER.y, blur);
    float bar = band(at.x, HALF_LETTER.x, blur) * band(at.y, HALF_STROKE, blur);
    return max(band(length(at) - RING_RADIUS, HALF_RING, blur), max(legs, bar));
}

// Rows of tiles, strips of roofing or an awning's stripes: two sets of lines, and how dark they are.
float seams(Surface s) {
    bool is_tiled = is(s, PATTERN_ROOF_TILES), is_awning = is(s, PATTERN_AWNING);
    vec2 pitch = mix(vec2(MEMBRANE_WIDTH, MEMBRANE_LENGTH * MEMBRANE_WIDTH), vec2(AWNING_STRIPE), bvec2(is_awning));
    pitch = mix(pitch, vec2(TILE_WIDTH, TILE_ROW), bvec2(is_tiled));
    vec2 at = s.uv * s.cell / pitch, blur = s.uv_blur / pitch;
    float width = mix(mix(MEMBRANE_SEAM, AWNING_SEAM, is_awning), TILE_SEAM, is_tiled);
    vec2 depth = mix(vec2(MEMBRANE_SHADE * float(is(s, PATTERN_FLAT_ROOF))), AWNING_SHADE, bvec2(is_awning));
    depth = mix(depth, TILE_SHADE, bvec2(is_tiled));
    vec2 shade = 1.0 - depth * mix(vec2(width), vec2(stripes(at.x, width, blur.x), stripes(at.y, width, blur.y)),
                                   s.closeness);
    return shade.x * shade.y;
}

// Leaves catch light through themselves and from every side, in clumps.
void leaves(Surface s, float coarse, float fine, inout Finish finish) {
    float clumps = CLUMPING.x * coarse + CLUMPING.y * fine;
    finish.albedo *= (1.0 + CLUMP_TONE * clumps) * (LEAF_TONE.x + LEAF_TONE.y * s.normal.y);
    finish.normal = normalize(s.normal + vec3(fine * LEAF_TILT, LEAF_LIFT + clumps, coarse * LEAF_TILT));
    finish.emission = finish.albedo * THROUGH_LEAF
                    * (daylight.key_light * (LEAF_GLOW.x + LEAF_GLOW.y * s.sun) + LEAF_GLOW.z * s.lamplight);
}

void gloss(Surface s, inout Finish finish) {
    bool is_glass = is(s, PATTERN_GLASS), is_metal = is(s, PATTERN_METAL);
    finish.polished = float(any(bvec3(is_glass, is_metal, is(s, PATTERN_GLOSS))));
    finish.roughness = mix(mix(ROUGHNESSES.z, ROUGHNESSES.y, is_glass), ROUGHNESSES.x, is_metal);
    finish.mirror = mix(vec3(mix(MIRRORS.z, MIRRORS.y, is_glass)), MIRRORS.x + s.colour * METAL_TINT, bvec3(is_metal));
    finish.albedo *= mix(mix(ALBEDOS.z, ALBEDOS.y, is_glass), ALBEDOS.x, is_metal);
}

vec3 night_glow(Surface s) {
    float wash = 1.0 - FLOOD_FADE * s.uv.y;
    vec3 flood = flood_colour(s.seed) * (FLOOD_GLOW * wash * wash * (1.0 - abs(s.normal.y)));
    float on = is_in_tunnel(s.material) ? 1.0 : lamps_on;
    float glow = mix(mix(0.0, SIGN_GLOW, is(s, PATTERN_SIGN)), LAMP_GLOW, is(s, PATTERN_LAMP));
    return on * mix(s.colour * glow, flood, bvec3(is(s, PATTERN_FLOODLIT)));
}

Finish object_finish(Surface s) {
    bool is_foliage = is(s, PATTERN_FOLIAGE);
    bool is_roof = any(bvec2(is(s, PATTERN_FLAT_ROOF), is(s, PATTERN_ROOF_TILES)));
    // Slanted, so that one flat pattern serves level and upright surfaces alike.
    vec2 at = s.in_tile + s.world.y * PATTERN_SLANT;
    float blur = mix(s.blur, s.distance * lens.footprint * LEAF_BLUR, is_foliage);
    float coarse = HIGH_QUALITY
                 ? s.closeness * mottle(at, is_foliage ? CLUMP_SIZES.x : WEATHER_SIZES.x, blur, 1u) : 0.0;
    float fine = s.closeness * mottle(at.yx, is_foliage ? CLUMP_SIZES.y : WEATHER_SIZES.y, blur, 2u);

    Finish finish = matte(s, mix(base_colour(s), UNLIT_LAMP, bvec3(is(s, PATTERN_LAMP))));
    finish.albedo *= mix(seams(s), 1.0, is_pictured(s))
                   * (1.0 + mix(0.0, WEATHERING.x * coarse + WEATHERING.y * fine, is_roof));
    finish.albedo = mix(finish.albedo, MARKING, mix(0.0, helipad_marking(s) * s.closeness, is(s, PATTERN_HELIPAD)));
    gloss(s, finish);
    finish.emission = night_glow(s);
    if (is_foliage) leaves(s, coarse, fine, finish);
    return finish;
}
