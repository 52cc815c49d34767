// Roads, pavements and grass. Three noises serve them all.
#include "shading/patterns/road.glsl"

const vec2 SLAB = vec2(1.0, 0.5);
const int SLAB_REPEAT = 16;  // Slabs after which their tones repeat.
const float JOINT = 0.022, KERB_STONE = 0.28;
const vec3 DRY_GRASS = vec3(1.5, 1.08, 0.9);
const float PATCH_SIZE = 26.0, STAIN_SIZE = 3.2, GRAIN_SIZE = 0.125;
const float PATCH_TONE = 0.22, SLAB_VARIETY = 0.2, KERB_TONE = 0.3, JOINT_DEPTH = 0.5;
const vec2 GRASS_MOTTLE = vec2(0.3, 0.5), STONE_MOTTLE = vec2(0.13, 0.16);  // By stains and by grain.
const vec3 DRYNESS = vec3(0.25, 1.3, 0.5);  // The mean, and how it goes by patches and by stains.

vec3 paving(Surface s, vec2 metres, vec3 stone) {
    vec2 at = (metres - vec2(0.0, KERB_STONE)) / SLAB, blur = s.uv_blur / SLAB;
    at.x += 0.5 * floor(at.y);
    float joints = max(stripes(at.x, JOINT / SLAB.x, blur.x), stripes(at.y, JOINT / SLAB.y, blur.y));
    float tone = random(hash_cell(ivec2(floor(at)) & SLAB_REPEAT - 1, 0u), 3) - 0.5;
    float kerb = band(metres.y, KERB_STONE, s.uv_blur.y);
    vec3 slabs = stone * (1.0 + s.closeness * (SLAB_VARIETY * tone * resolved(max(blur.x, blur.y))
                                               + KERB_TONE * kerb - JOINT_DEPTH * joints));
    return mix(slabs, mix(stone, s.colour * (1.0 + KERB_TONE), kerb * s.closeness), bvec3(is_pictured(s)));
}

Finish ground_finish(Surface s) {
    vec2 metres = s.uv * s.cell - UV_MARGIN;
    float broad = HIGH_QUALITY ? mottle(s.world.xz, PATCH_SIZE, s.blur, 3u) : 0.0;
    float coarse = s.closeness * mottle(s.in_tile, STAIN_SIZE, NOISE_BLUR * s.blur, 4u);
    float fine = HIGH_QUALITY ? s.closeness * mottle(s.in_tile.yx, GRAIN_SIZE, NOISE_BLUR * s.blur, 5u) : 0.0;

    bool is_recoloured = s.replaced >= REPLACES_COLOUR;
    vec3 albedo = mix(base_colour(s), colour_of(ASPHALT_COLOUR), bvec3(s.pattern == PATTERN_STREET && !is_recoloured));
    albedo *= 1.0 + PATCH_TONE * broad;
    albedo *= 1.0 + (s.pattern == PATTERN_GRASS ? GRASS_MOTTLE.x * coarse + GRASS_MOTTLE.y * fine
                     : STONE_MOTTLE.x * coarse + STONE_MOTTLE.y * fine);
    if (s.pattern == PATTERN_GRASS && !is_recoloured) {
        albedo *= mix(vec3(1.0), DRY_GRASS, saturate(DRYNESS.x + DRYNESS.y * broad + DRYNESS.z * coarse));
    }
    if (!DISTANT) {
        if (s.pattern == PATTERN_STREET) albedo = carriageway(s, albedo, coarse + fine);
        if (s.pattern == PATTERN_PAVING) albedo = paving(s, metres, albedo);
        if (s.pattern == PATTERN_PARKING) albedo = car_park(s, metres, albedo);
    }
    return matte(s, albedo);
}
