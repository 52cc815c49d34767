// Each facet in one colour, lit from over the camera's shoulder so that no side is dark.
#include "geometry/slot.glsl"

layout(push_constant) uniform Push { vec3 light; };

layout(location = 0) in vec4 position_and_height;
layout(location = 1) flat in vec4 colour_and_slot;

layout(location = 0) out vec4 colour;

const float AMBIENT = 0.55, DIRECT = 0.65;

void main() {
    vec3 position = position_and_height.xyz;
    vec3 normal = normalize(cross(dFdy(position), dFdx(position)));
    colour = vec4(colour_and_slot.rgb * (AMBIENT + DIRECT * max(dot(normal, light), 0.0)), 1.0);
    write_slot(colour_and_slot.a + float(position_and_height.w < 0.0));
}
