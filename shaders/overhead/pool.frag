// A lamp's pool of light on the ground. If that is uneven, alpha sums the lamps' heights, weighted by their red.
#include "overhead/pool.glsl"

layout(constant_id = 0) const bool UNEVEN = false;
layout(location = 0) in vec2 from_middle;
layout(location = 1) flat in vec4 colour_and_foot;
layout(location = 0) out vec4 light;

void main() {
    vec3 colour = colour_and_foot.rgb * pool_brightness(dot(from_middle, from_middle));
    light = vec4(colour, UNEVEN ? colour.r * colour_and_foot.w : 0.0);
}
