// A hole in the ground: just in front of the ground to set the stencil, or infinitely far to erase its depth.
#include "geometry/placement.glsl"

layout(constant_id = 0) const bool WIPES = false;

const float NEARER = 1.0005;  // More than the ground's depth strays.

void main() {
    gl_Position = to_clip(placed_position());
    gl_Position.z *= WIPES ? 0.0 : NEARER;
}
