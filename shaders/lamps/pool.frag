// A lamp's pool of light on the ground.

layout(location = 0) in vec2 from_middle;
layout(location = 1) flat in vec3 colour;
layout(location = 0) out vec4 light;

const float FOCUS = 5.0;  // The square of the pool's radius over the lamp's height.

void main() {
    float radius_squared = dot(from_middle, from_middle);
    float slant = 1.0 + FOCUS * radius_squared;
    light = vec4(colour * max(1.0 - radius_squared, 0.0) * inversesqrt(slant) / slant, 0.0);
}
