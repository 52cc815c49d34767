// A thread for each four samples, one above another, so that they share their flat noise.
#include "terrain/bricks.glsl"
#include "terrain/field.glsl"

writeonly buffer Samples { uvec4 samples[]; };

const uint ROW_TEXELS = WORD_BITS / 4u, UNKNOWN = 0x7FC00000u;

void main() {
    Brick brick = brick_at(gl_WorkGroupID.y);
    uint texel = gl_GlobalInvocationID.x, row = texel / ROW_TEXELS, plane = quotient(row, BRICK_SAMPLES);
    ivec3 at = ivec3(row - plane * BRICK_SAMPLES, texel % ROW_TEXELS * 4u, plane) - 1;
    vec3 first = brick.corner + vec3(at) * brick.cell;
    vec4 values = field(brick.first_term, Points(first.xxxx, first.y + vec4(0, 1, 2, 3) * brick.cell, first.zzzz));
    samples[gl_WorkGroupID.y * BRICK_WORDS * ROW_TEXELS + texel] =
        plane < BRICK_SAMPLES ? floatBitsToUint(values) : uvec4(UNKNOWN);
}
