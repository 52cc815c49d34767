#include "geometry/placement.glsl"

layout(location = 0) out vec2 from_middle;
layout(location = 1) flat out vec4 colour_and_foot;

void main() {
    from_middle = vertex_position.xz * 2.0;
    colour_and_foot = vec4(colour_of(instance.material.x), instance_origin().y);
    gl_Position = to_clip(placed_position());
}
