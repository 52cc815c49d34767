// The look of an endless city at any point, with no geometry. The downtowns are those of world/city/endless.py.
#include "common/filtering.glsl"
#include "generated/horizon.glsl"

const float DISTRICT = 520.0, AVENUE = 24.0;  // Metres.
const vec2 CITY_BLOCK = vec2(87.0, 130.0);
const float DISTRICT_BLUR = 0.3, BLOCK_BLUR = 0.32;  // Of the distance from downtown, from the least to the most.
const float GREAT_PARKS = 0.03, SMALL_PARKS = 0.06;
const float RING_BLEND = 260.0;
const vec3 PARK_LOOK = vec3(0.0, 0.0, 1.0);

float from_downtown(vec2 at, ivec2 cell, uint seed) {
    uint bits = derive(derive(derive(0u, seed), uint(cell.x)), uint(cell.y));
    bool is_first = cell == ivec2(0);
    vec2 stray = (2.0 * vec2(random(bits, 0), random(bits, 1)) - 1.0) * vec2(cell.x != 0, !is_first);
    float size = mix(BOROUGH_SIZES.x, BOROUGH_SIZES.y, max(random(bits, 2), float(is_first)));
    return length(at - BOROUGH_PITCH * (vec2(cell) + BOROUGH_STRAY * stray)) / size;
}

float stretch(vec2 at, vec3 noise, uint seed) {
    return mix(noise.y, noise.z, value_noise(at / noise.x, seed));
}

// In xyz a *_LOOK (built share, roof height, greenery), and in w the avenues' coverage. `blur` is along x and z.
vec4 borough_look(vec2 at, vec2 blur, uint seed) {
    ivec2 cell = ivec2(floor(at / BOROUGH_PITCH));
    float distance = min(min(from_downtown(at, cell, seed), from_downtown(at, cell + ivec2(1, 0), seed)),
                         min(from_downtown(at, cell + ivec2(0, 1), seed), from_downtown(at, cell + 1, seed)));
    float stretched = stretch(at, REGIONS, seed) * stretch(at, LOBES, seed + 1u), widest = max(blur.x, blur.y);
    distance *= mix(1.0, stretched, saturate(length(at) / UNSTRETCHED));
    uint district = hash_cell(ivec2(floor(at / DISTRICT)), seed), lot = hash_cell(ivec2(floor(at / CITY_BLOCK)), seed);
    float districts = resolved(widest / DISTRICT), blocks = resolved(widest / CITY_BLOCK.y);
    distance *= 1.0 + DISTRICT_BLUR * districts * (random(district, 3) - 0.5)
              + BLOCK_BLUR * blocks * (random(lot, 3) - 0.5);
    vec3 outside = clamp((distance - BOROUGH_RINGS.xyz) / RING_BLEND + 0.5, 0.0, 1.0);
    vec3 look = mix(mix(mix(TOWER_LOOK, STREET_LOOK, outside.x), ROW_LOOK, outside.y), HOUSE_LOOK, outside.z);
    float park = max(districts * float(random(district, 2) < GREAT_PARKS),
                     blocks * float(random(lot, 2) < SMALL_PARKS));
    vec2 lines = at / DISTRICT, spread = blur / DISTRICT;
    float avenues = stripes(lines.x, AVENUE / DISTRICT, spread.x) + stripes(lines.y, AVENUE / DISTRICT, spread.y);
    return vec4(mix(look, PARK_LOOK, park), saturate(avenues));
}
