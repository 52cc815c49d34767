#include "geometry/placement.glsl"

layout(location = 0) out vec2 from_middle;
layout(location = 1) flat out vec3 colour;

void main() {
    from_middle = vertex_position.xz * 2.0;
    colour = colour_of(instance.material.x);
    gl_Position = to_clip(placed_position());
}
