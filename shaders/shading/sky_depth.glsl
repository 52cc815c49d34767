// How far off the sky is.
#include "generated/layouts.glsl"

const float FARTHEST_DEPTH = 1e-9;  // Stands for the sky's zero, so that nothing becomes infinite.

bool is_sky(float distance) {
    return distance > 0.5 * NEAR / FARTHEST_DEPTH;
}
