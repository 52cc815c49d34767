// The grid of samples, and the words that hold one bit for each: 32 samples along the last axis.
// Define MORE_PUSHED to push more than the grid.
#include "generated/marching.glsl"

#ifndef MORE_PUSHED
#define MORE_PUSHED
#endif

layout(local_size_x = MARCHING_GROUP_SIZE) in;
layout(push_constant, scalar) uniform Push { Grid pushed_grid; MORE_PUSHED };

const uint BIT_MASK = WORD_BITS - 1u, TOP_BIT = 1u << BIT_MASK;
const uint AXIS_SHIFT = PLACE_BITS, PLACE_MASK = (1u << PLACE_BITS) - 1u;

Grid grid = pushed_grid;  // Lavapipe loads uniforms slowly inside any branch or loop.
uint plane_words = grid.size.y * grid.row_words;
uint word_count = grid.size.x * plane_words;

uint thread_number() {
    return gl_GlobalInvocationID.y * gl_NumWorkGroups.x * MARCHING_GROUP_SIZE + gl_GlobalInvocationID.x;
}

// CPUs divide integers one lane at a time. There are at most 2^19 words, so floats are exact enough.
uint quotient(uint number, uint divisor) {
    return uint(int((float(int(number)) + 0.5) / float(int(divisor))));
}

// Where a word's first sample is.
uvec3 word_start(uint word) {
    uint row = quotient(word, grid.row_words), plane = quotient(row, grid.size.y);
    return uvec3(plane, row - plane * grid.size.y, (word - row * grid.row_words) * WORD_BITS);
}

uint ones(uint bits) {
    return uint(bitCount(bits));
}
