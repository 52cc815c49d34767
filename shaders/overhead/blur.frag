// Blurs the heights of the buildings, from the world's level: first across, from the depth maps, then down.
#include "generated/overhead.glsl"

layout(constant_id = 0) const bool FROM_DEPTH = false;
layout(constant_id = 1) const bool UNEVEN = false;
layout(location = 0) out float blurred;

uniform sampler2D source;
uniform sampler2D ground;

const int RADIUS = 3;
const float TALLEST_THAT_COUNTS = 90.0;  // Metres. More tower hides little more sky.

float height_of(float depth) {
    return (depth * 2.0 - 1.0) * OVERHEAD_REACH;
}

float height_at(ivec2 texel) {
    texel = clamp(texel, ivec2(0), textureSize(source, 0) - 1);
    float stored = texelFetch(source, texel, 0).r, base = UNEVEN ? height_of(texelFetch(ground, texel, 0).r) : 0.0;
    return FROM_DEPTH ? clamp(height_of(stored), base, base + TALLEST_THAT_COUNTS) : stored;
}

void main() {
    ivec2 along = FROM_DEPTH ? ivec2(1, 0) : ivec2(0, 1);
    float sum = 0.0;
    [[unroll]] for (int step = -RADIUS; step <= RADIUS; step++) {
        sum += height_at(ivec2(gl_FragCoord.xy) + along * step) * float(RADIUS + 1 - abs(step));
    }
    blurred = sum / float((RADIUS + 1) * (RADIUS + 1));
}
