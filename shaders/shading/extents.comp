// For each column and each row of blocks, a bit mask of the families that it holds.
#include "generated/traits.glsl"
#include "shading/families.glsl"

layout(local_size_x = NARROW_WORKGROUPS != 0 ? NARROW_EXTENT_GROUP : EXTENT_GROUP) in;

uniform sampler2D families;
buffer Extents { uint columns_then_rows[]; };

void main() {
    ivec2 pixels = textureSize(families, 0), blocks = (pixels + int(EXTENT_BLOCK) - 1) / int(EXTENT_BLOCK);
    ivec2 block = ivec2(gl_GlobalInvocationID.xy);
    if (block.x >= blocks.x) return;
    ivec4 seen = ivec4(0);
    for (int y = 1; y < EXTENT_BLOCK; y += 2) {
        [[unroll]] for (int x = 1; x < EXTENT_BLOCK; x += 2) {
            vec4 depths = textureGather(families, vec2(block * int(EXTENT_BLOCK) + ivec2(x, y)) / vec2(pixels));
            seen |= ivec4(1) << ivec4(depths * (1.0 / FAMILY_STEP));
        }
    }
    uint bits = uint(seen.x | seen.y | seen.z | seen.w);
    atomicOr(columns_then_rows[block.x], bits);
    atomicOr(columns_then_rows[blocks.x + block.y], bits);
}
