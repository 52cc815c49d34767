// A hole in the ground: just before the ground's own depth, or else infinitely far.
#include "geometry/placement.glsl"

layout(constant_id = 0) const bool WIPES = false;

const float NEARER = 1.0005;  // More than the ground's depth strays.

void main() {
    gl_Position = to_clip(placed_position());
    gl_Position.z *= WIPES ? 0.0 : NEARER;
}
