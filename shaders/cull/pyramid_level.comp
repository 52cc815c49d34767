// One level of the pyramid from the one before it.
#include "generated/culling.glsl"

layout(local_size_x = PYRAMID_GROUP_SIZE) in;
layout(push_constant) uniform Push { ivec2 source_size; int source_start; int start; };

buffer Pyramid { float pyramid[]; };

float source(int x, int y) {
    return pyramid[source_start + y * source_size.x + x];
}

void main() {
    ivec2 size = (source_size + 1) >> 1, texel = ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(texel, size))) return;
    ivec2 low = texel * 2, high = min(low + 1, source_size - 1);
    pyramid[start + texel.y * size.x + texel.x] =
        min(min(source(low.x, low.y), source(high.x, low.y)), min(source(low.x, high.y), source(high.x, high.y)));
}
