// Adds to each point's count how much of the sun reaches it, from a shadow map drawn with the first view.
#include "common/views.glsl"

layout(constant_id = 0) const uint GROUP_SIZE = 64u;
layout(local_size_x_id = 0) in;

uniform sampler2DShadow shadows;
buffer Points { vec4 points[]; };  // A position relative to the view's eye, and the count.

void main() {
    vec4 point = points[gl_GlobalInvocationID.x];
    vec3 at = (views[0].clip_from_eye * vec4(point.xyz, 1.0)).xyz;
    points[gl_GlobalInvocationID.x].w = point.w + textureLod(shadows, vec3(0.5 + 0.5 * at.xy, at.z), 0.0);
}
