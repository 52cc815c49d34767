// A thread for each four samples, one above another, so that they share their flat noise.
// Neighbouring threads are at one height, and so are far from the surface, and stop early, together.
#include "terrain/bricks.glsl"
#include "terrain/field.glsl"

writeonly buffer Samples { uvec4 samples[]; };

const uint ROW_TEXELS = WORD_BITS / 4u, UNKNOWN = 0x7FC00000u;

void main() {
    Brick brick = brick_at(gl_WorkGroupID.y);
    uint plane = gl_GlobalInvocationID.x % BRICK_PLANES, rest = gl_GlobalInvocationID.x / BRICK_PLANES;
    uint texel = (plane * BRICK_SAMPLES + rest / ROW_TEXELS) * ROW_TEXELS + rest % ROW_TEXELS;
    ivec3 at = ivec3(rest / ROW_TEXELS, rest % ROW_TEXELS * 4u, plane) - 1;
    vec3 first = brick.corner + vec3(at) * brick.cell;
    Points points = Points(first.xxxx, first.y + vec4(0, 1, 2, 3) * brick.cell, first.zzzz);
    vec4 values = field(brick.first_term, points, float(MARGIN_CELLS) * brick.cell);
    samples[gl_WorkGroupID.y * BRICK_WORDS * ROW_TEXELS + texel] =
        plane < BRICK_SAMPLES ? floatBitsToUint(values) : uvec4(UNKNOWN);
}
