// Reading the G-buffer.
#include "common/shot.glsl"
#include "generated/shading.glsl"
#include "geometry/gbuffer.glsl"

layout(constant_id = 0) const bool HIGH_QUALITY = true;

uniform sampler2D depth;
uniform usampler2D surfaces;

const float FARTHEST_DEPTH = 1e-9;  // Stands for the sky's zero, so that nothing becomes infinite.

// Along the view axis, in metres.
float distance_at(ivec2 pixel) {
    return NEAR / max(texelFetch(depth, pixel, 0).r, FARTHEST_DEPTH);
}

bool is_sky(float distance) {
    return distance > 0.5 * NEAR / FARTHEST_DEPTH;
}
