// The picture is cut into strips, and a workgroup takes one. Each of its threads has some of the strip's 2 x 2 quads.
#include "generated/shading.glsl"
#include "generated/traits.glsl"

layout(local_size_x = NARROW_WORKGROUPS != 0 ? NARROW_STRIP_GROUP : STRIP_GROUP) in;

layout(constant_id = 5) const int STRIP_WIDTH = 256;  // Pixels. A power of two.
const int STRIP_HEIGHT = int(STRIP_PIXELS) / STRIP_WIDTH;
const int THREADS = int(gl_WorkGroupSize.x);
const int QUADS_ACROSS = STRIP_WIDTH / 2, QUADS_EACH = int(STRIP_PIXELS) / 4 / THREADS;
// A pixel's code is its family, and above that the corner of its quad at which its coarse pixel starts.
// A thread keeps each bit of its pixels' codes in a plane: a word for each corner, with a bit for each of its quads.
const int FAMILY_BITS = int(CODE_BITS) - 2;
const uint NO_FAMILY = (1u << FAMILY_BITS) - 1u;  // Past the picture's edge.

// The top left pixel of one of this thread's quads. Rows are rotated, so that the threads share an upright edge.
ivec2 quad_in(ivec2 strip, int number) {
    int place = number * THREADS + int(gl_LocalInvocationID.x), row = int(uint(place) / uint(QUADS_ACROSS));
    return strip * ivec2(STRIP_WIDTH, STRIP_HEIGHT) + 2 * ivec2(place + 3 * row & QUADS_ACROSS - 1, row);
}

ivec2 plane_texel(ivec2 strip, int bit) {
    return strip * ivec2(THREADS, CODE_BITS) + ivec2(gl_LocalInvocationID.x, bit);
}

ivec2 corner_offset(int corner) {
    return ivec2(corner & 1, corner >> 1);
}
