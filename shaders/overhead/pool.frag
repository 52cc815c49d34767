// A lamp's pool of light on the ground.
#include "overhead/pool.glsl"

layout(location = 0) in vec2 from_middle;
layout(location = 1) flat in vec3 colour;
layout(location = 0) out vec4 light;

void main() {
    light = vec4(colour * pool_brightness(dot(from_middle, from_middle)), 0.0);
}
