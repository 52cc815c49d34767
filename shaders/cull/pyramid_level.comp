// Levels of the pyramid from a finer one: the next, and with a workgroup's z those after it.
#include "generated/culling.glsl"
#include "generated/traits.glsl"

layout(local_size_x = PYRAMID_GROUP_SIZE) in;
layout(push_constant) uniform Push { ivec2 source_size; int source_start; int next_start; };

buffer Pyramid { float pyramid[]; };

void main() {
    int skipped = CHEAP_BARRIERS != 0 ? 0 : int(gl_WorkGroupID.z), span = 2 << skipped, start = next_start;
    ivec2 size = (source_size + 1) >> 1, texel = ivec2(gl_GlobalInvocationID.xy);
    for (int level = 0; level < skipped; level++) {
        start += size.x * size.y;
        size = (size + 1) >> 1;
    }
    if (any(greaterThanEqual(texel, size))) return;
    float farthest = 1.0;
    for (int y = 0; y < span; y++) {
        for (int x = 0; x < span; x++) {
            ivec2 source = min(texel * span + ivec2(x, y), source_size - 1);
            farthest = min(farthest, pyramid[source_start + source.y * source_size.x + source.x]);
        }
    }
    pyramid[start + texel.y * size.x + texel.x] = farthest;
}
