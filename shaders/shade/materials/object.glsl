// Roofs, trim, trees, cars and street furniture.
#include "shade/lighting.glsl"

const float LAMP_GLOW = 5.0, SIGN_GLOW = 1.1, FLOOD_GLOW = 1.3;
const vec3 UNLIT_LAMP = vec3(0.55);
const vec3 MARKING = vec3(0.75, 0.72, 0.6);
const float TILE_ROW = 0.33, TILE_WIDTH = 0.28, MEMBRANE_WIDTH = 2.4, AWNING_STRIPE = 0.5;

vec3 flood_colour(uint seed) {
    float pick = random(seed, 2);
    return pick < 0.42 ? vec3(1.0, 0.66, 0.30) : pick < 0.66 ? vec3(0.8, 0.88, 1.0) : pick < 0.80 ? vec3(0.12, 0.35, 1.0)
         : pick < 0.88 ? vec3(0.1, 0.9, 0.65) : pick < 0.95 ? vec3(0.75, 0.15, 1.0) : vec3(1.0, 0.12, 0.10);
}

// A ring round an H.
float helipad_marking(Surface s) {
    vec2 at = abs(s.uv - 0.5);
    float blur = s.blur / s.cell.x;
    float legs = band(at.x - 0.11, 0.022, blur) * band(at.y, 0.17, blur);
    float bar = band(at.x, 0.11, blur) * band(at.y, 0.022, blur);
    return max(band(length(at) - 0.36, 0.018, blur), max(legs, bar));
}

// Rows of tiles, strips of roofing or an awning's stripes: two sets of lines, and how dark they are.
float seams(Surface s) {
    bool is_tiled = s.material == MATERIAL_ROOF_TILES, is_awning = s.material == MATERIAL_AWNING;
    vec2 pitch = is_tiled ? vec2(TILE_WIDTH, TILE_ROW) : is_awning ? vec2(AWNING_STRIPE) : vec2(MEMBRANE_WIDTH, 4.0 * MEMBRANE_WIDTH);
    vec2 at = s.uv * s.cell / pitch, blur = s.uv_blur / pitch;
    float width = is_tiled ? 0.22 : is_awning ? 0.5 : 0.04;
    vec2 depth = is_tiled ? vec2(0.2, 0.45) : is_awning ? vec2(0.45, 0.0) : vec2(s.material == MATERIAL_FLAT_ROOF ? 0.25 : 0.0);
    vec2 shade = 1.0 - depth * mix(vec2(width), vec2(stripes(at.x, width, blur.x), stripes(at.y, width, blur.y)), s.closeness);
    return shade.x * shade.y;
}

// Leaves catch light through themselves and from every side, in clumps.
void leaves(Surface s, float coarse, float fine, inout Finish finish) {
    float clumps = 0.9 * coarse + 1.3 * fine;
    finish.albedo *= (1.0 + 1.15 * clumps) * (0.82 + 0.18 * s.normal.y);
    finish.normal = normalize(s.normal + vec3(fine * 1.6, 0.35 + clumps, coarse * 1.6));
    finish.emission = finish.albedo * vec3(0.9, 1.0, 0.4) * (daylight.key_light * (0.05 + 0.1 * s.sun) + 0.3 * s.lamplight);
}

void gloss(Surface s, inout Finish finish) {
    bool is_glass = s.material == MATERIAL_GLASS, is_metal = s.material == MATERIAL_METAL;
    finish.polished = is_glass || is_metal || s.material == MATERIAL_GLOSS ? 1.0 : 0.0;
    finish.roughness = is_metal ? 0.6 : is_glass ? 0.1 : 0.25;
    finish.mirror = is_metal ? 0.03 + s.colour * 0.45 : vec3(is_glass ? 0.12 : 0.06);
    finish.albedo *= is_metal ? 0.7 : is_glass ? 0.25 : 1.0;
}

vec3 night_glow(Surface s) {
    float wash = 1.0 - 0.85 * s.uv.y;
    vec3 flood = flood_colour(s.seed) * (FLOOD_GLOW * wash * wash * (1.0 - abs(s.normal.y)));
    return daylight.lamps * (s.material == MATERIAL_LAMP ? s.colour * LAMP_GLOW : s.material == MATERIAL_SIGN ? s.colour * SIGN_GLOW
                           : s.material == MATERIAL_FLOODLIT ? flood : vec3(0.0));
}

Finish object_finish(Surface s) {
    bool is_foliage = s.material == MATERIAL_FOLIAGE;
    bool is_roof = s.material == MATERIAL_FLAT_ROOF || s.material == MATERIAL_ROOF_TILES;
    // Slanted, so that one flat pattern serves level and upright surfaces alike.
    vec2 at = s.in_tile + s.world.y * vec2(0.83, -0.61);
    float blur = is_foliage ? s.distance * lens.pixel * 1.5 : s.blur;
    float coarse = HIGH_QUALITY ? s.closeness * mottle(at, is_foliage ? 1.1 : 6.0, blur, 1u) : 0.0;
    float fine = s.closeness * mottle(at.yx, is_foliage ? 0.24 : 0.9, blur, 2u);

    Finish finish = matte(s, s.material == MATERIAL_LAMP ? UNLIT_LAMP : s.colour);
    finish.albedo *= seams(s) * (1.0 + (is_roof ? 0.38 * coarse + 0.16 * fine : 0.0));
    finish.albedo = mix(finish.albedo, MARKING, s.material == MATERIAL_HELIPAD ? helipad_marking(s) * s.closeness : 0.0);
    gloss(s, finish);
    finish.emission = night_glow(s);
    if (is_foliage) leaves(s, coarse, fine, finish);
    return finish;
}
