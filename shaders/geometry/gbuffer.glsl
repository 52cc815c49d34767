// The G-buffer's four words, from the low bits up:
//   x: u, cell width    y: v, cell height    z: normal, seed    w: packed material
// Indoors, the cell's two fields hold the index of the building that the pixel is in.
// A material of the table stores other things in place of uv and seed: see materials/packing.glsl.
#include "common/material.glsl"

const uint UV_BITS = 22u, NORMAL_BITS = 10u;
const uint UV_MASK = (1u << UV_BITS) - 1u, NORMAL_MASK = (1u << NORMAL_BITS) - 1u;
const float FACADE_SPAN = 512.0;       // A facade's u and v end here. Other surfaces' end at 1.
const float NORMAL_STEPS = 511.0;      // Each way from zero, so that the axes are exact.
// A cell's size is a small float: four bits of exponent, from SMALLEST_CELL metres, and six of mantissa.
const float SMALLEST_CELL = 1.0 / 32.0, LARGEST_CELL = 2000.0;
const int CELL_DROPPED_BITS = 17;
const uint SEED_SHIFT = 2u * NORMAL_BITS;

float uv_steps(uint material) {
    return is_facade(pattern_of(material)) ? float(1u << UV_BITS) / FACADE_SPAN : float(UV_MASK);
}

// The fields that are constant over a triangle.
uvec4 pack_face(vec2 cell, uint seed, uint material) {
    ivec2 bits = floatBitsToInt(clamp(cell, SMALLEST_CELL, LARGEST_CELL)) - floatBitsToInt(SMALLEST_CELL);
    ivec2 steps = (bits + (1 << CELL_DROPPED_BITS - 1)) >> CELL_DROPPED_BITS;
    return uvec4(uvec2(steps) << UV_BITS, seed << SEED_SHIFT, material);
}

// Marks a face as indoors in this building. Index 0 leaves it out of doors.
uvec4 in_building(uvec4 face, uint index) {
    return index == 0u ? face : uvec4(uvec2(index, index >> 32u - UV_BITS) << UV_BITS, face.z, face.w | INDOORS);
}

uint unpack_building_index(uvec4 words) {
    return words.x >> UV_BITS | words.y >> UV_BITS << 32u - UV_BITS;
}

// The normal is stored in octahedral encoding.
uvec4 pack_pixel(uvec4 face, vec2 uv_in_steps, vec3 normal) {
    vec2 folded = normal.xz / (abs(normal.x) + abs(normal.y) + abs(normal.z));
    if (normal.y < 0.0) folded = (1.0 - abs(folded.yx)) * mix(vec2(1.0), vec2(-1.0), lessThan(folded, vec2(0.0)));
    ivec2 steps = ivec2(folded * NORMAL_STEPS + (NORMAL_STEPS + 0.5));
    return face | uvec4(ivec2(clamp(uv_in_steps, 0.0, float(UV_MASK))), steps.x | steps.y << NORMAL_BITS, 0u);
}

vec3 unpack_normal(uvec4 words) {
    vec2 folded = vec2(ivec2(words.z, words.z >> NORMAL_BITS) & int(NORMAL_MASK)) * (1.0 / NORMAL_STEPS) - 1.0;
    float y = 1.0 - abs(folded.x) - abs(folded.y);
    folded += mix(vec2(min(y, 0.0)), vec2(-min(y, 0.0)), lessThan(folded, vec2(0.0)));
    vec3 unfolded = vec3(folded.x, y, folded.y);
    return unfolded * (1.0 / length(unfolded));
}

// Straight down is each of the octahedron's four corners.
bool faces_down(uvec4 words) {
    ivec2 steps = ivec2(words.z, words.z >> NORMAL_BITS) & int(NORMAL_MASK);
    return abs(steps - int(NORMAL_STEPS)) == ivec2(NORMAL_STEPS);
}

vec2 unpack_uv(uvec4 words) {
    return vec2(ivec2(words.xy & UV_MASK)) / uv_steps(words.w);
}

vec2 unpack_cell(uvec4 words) {
    return intBitsToFloat((ivec2(words.xy >> UV_BITS) << CELL_DROPPED_BITS) + floatBitsToInt(SMALLEST_CELL));
}

uint unpack_seed(uvec4 words) {
    return words.z >> SEED_SHIFT;
}
