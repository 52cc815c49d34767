// The pyramid's first level: the farthest of each 4 x 4 pixels. Past the edge, the last row or column repeats.
#include "generated/culling.glsl"
#include "generated/pyramid.glsl"

layout(local_size_x = PYRAMID_GROUP_SIZE) in;

uniform sampler2D depth;
writeonly buffer Pyramid { float pyramid[]; };

const int SPAN = 1 << BASE_SHIFT;

void main() {
    ivec2 pixels = textureSize(depth, 0), size = (pixels + SPAN - 1) >> BASE_SHIFT;
    ivec2 texel = ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(texel, size))) return;
    vec4 farthest = vec4(1.0);
    [[unroll]] for (int y = 1; y < SPAN; y += 2) {
        [[unroll]] for (int x = 1; x < SPAN; x += 2) {
            farthest = min(farthest, textureGather(depth, vec2(texel * SPAN + ivec2(x, y)) / vec2(pixels)));
        }
    }
    pyramid[texel.y * size.x + texel.x] = min(min(farthest.x, farthest.y), min(farthest.z, farthest.w));
}
