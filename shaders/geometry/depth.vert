#include "geometry/placement.glsl"

void main() {
    gl_Position = to_clip(placed_position());
}
