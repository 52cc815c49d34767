#include "geometry/placement.glsl"

layout(location = 0) out vec2 from_middle;
layout(location = 1) flat out vec2 red_and_blue;

void main() {
    from_middle = vertex_position.xz * 2.0;
    red_and_blue = colour_of(instance_paint.x).rb;
    gl_Position = to_clip(placed_position());
}
