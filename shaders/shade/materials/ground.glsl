// Roads, pavements, grass, fields and water. Three noises serve them all, each material at its own sizes.
#include "shade/materials/road.glsl"

const float UV_MARGIN = 256.0;  // Metres that world/city/surfaces.py adds to a mesh's uv.
const vec2 SLAB = vec2(1.0, 0.5);
const int SLAB_REPEAT = 16;  // Slabs after which their tones repeat.
const float JOINT = 0.022, KERB_STONE = 0.28;
const vec3 DRY_GRASS = vec3(1.5, 1.08, 0.9);
const vec2 FIELD = vec2(270.0, 170.0), FIELD_AXIS = vec2(0.921, 0.39);
const float FIELD_WARP = 420.0, HEDGEROW = 3.5, FURROW_PITCH = 9.0;
const vec3 HEDGE = vec3(0.025, 0.048, 0.018), PASTURE = vec3(0.075, 0.125, 0.04), YOUNG_CROP = vec3(0.16, 0.2, 0.065);
const vec3 WHEAT = vec3(0.33, 0.26, 0.11), SOIL = vec3(0.17, 0.125, 0.08);
const vec2 CURRENT = vec2(0.5, 0.15);  // Metres a second.

vec3 paving(Surface s, vec2 metres, vec3 stone) {
    vec2 at = (metres - vec2(0.0, KERB_STONE)) / SLAB, blur = s.uv_blur / SLAB;
    at.x += 0.5 * floor(at.y);
    float joints = max(stripes(at.x, JOINT / SLAB.x, blur.x), stripes(at.y, JOINT / SLAB.y, blur.y));
    float tone = random(hash_cell(ivec2(floor(at)) & SLAB_REPEAT - 1, 0u), 3) - 0.5;
    float kerb = band(metres.y, KERB_STONE, s.uv_blur.y);
    return stone * (1.0 + s.closeness * (0.2 * tone * resolved(max(blur.x, blur.y)) + 0.3 * kerb - 0.5 * joints));
}

// Each field's colour gives way to the mean towards its edges, over a pixel, so that they need no second look-up.
vec3 patchwork(Surface s, vec3 mean, float warp) {
    mat2 to_fields = mat2(FIELD_AXIS.x, -FIELD_AXIS.y, FIELD_AXIS.y, FIELD_AXIS.x);
    vec2 at = (to_fields * s.world.xz + warp * FIELD_WARP * vec2(0.4, 1.0)) / FIELD;
    vec2 blur = (abs(to_fields * s.across.xz) + abs(to_fields * s.down.xz)) / FIELD + FINEST_BLUR / FIELD;
    at.x += 0.37 * floor(at.y);
    uint field = hash_cell(ivec2(floor(at)), 7u);
    float kind = random(field, 3), shade = random(field, 2);
    vec3 crop = kind < 0.68 ? mix(PASTURE, YOUNG_CROP, shade) : mix(kind < 0.9 ? WHEAT : SOIL, YOUNG_CROP, 0.6 * shade);
    const float FURROWS = FIELD.x / FURROW_PITCH;
    crop *= 1.0 - s.closeness * (kind > 0.4 ? 0.25 : 0.0) * (stripes(at.x * FURROWS, 0.2, blur.x * FURROWS) - 0.2);
    vec2 from_edge = 0.5 - abs(fract(at) - 0.5), inside = min(2.0 * from_edge / blur, 1.0);
    float hedge = max(band(from_edge.x, HEDGEROW / FIELD.x, blur.x), band(from_edge.y, HEDGEROW / FIELD.y, blur.y));
    return mix(mix(mean, crop, inside.x * inside.y), HEDGE, 0.8 * hedge);
}

Finish ground_finish(Surface s) {
    bool is_water = s.material == MATERIAL_WATER, is_field = s.material == MATERIAL_FIELDS;
    bool is_green = s.material == MATERIAL_GRASS || is_field;
    vec2 metres = s.uv * s.cell - UV_MARGIN, drift = is_water ? CURRENT * lens.time : vec2(0.0);
    float broad = is_field ? value_noise(s.world.xz / 1100.0, 3u) - 0.5 : mottle(s.world.xz, 26.0, s.blur, 3u);
    float coarse = s.closeness * mottle(s.in_tile + drift, 3.2, 0.6 * s.blur, 4u);
    float fine = s.closeness * mottle(s.in_tile.yx - drift, is_water ? 0.8 : 0.125, 0.6 * s.blur, 5u);

    vec3 albedo = is_field ? patchwork(s, s.colour, broad) : s.colour * (1.0 + 0.22 * broad);
    albedo *= 1.0 + (is_green ? 0.3 * coarse + 0.5 * fine : 0.13 * coarse + 0.16 * fine);
    if (s.material == MATERIAL_GRASS) albedo *= mix(vec3(1.0), DRY_GRASS, saturate(0.25 + 1.3 * broad + 0.5 * coarse));
    if (!DISTANT) {
        if (s.material == MATERIAL_STREET || s.material == MATERIAL_AVENUE) albedo = carriageway(s, albedo, coarse + fine);
        if (s.material == MATERIAL_PAVING) albedo = paving(s, metres, albedo);
        if (s.material == MATERIAL_PARKING) albedo = car_park(s, metres, albedo);
    }

    Finish finish = matte(s, albedo);
    if (is_water) {
        finish.normal = normalize(vec3(0.14 * fine + 0.05 * coarse, 1.0, 0.12 * coarse - 0.08 * fine));
        finish.polished = 1.0;
        finish.roughness = 0.18 + 0.12 * broad;
    }
    return finish;
}
