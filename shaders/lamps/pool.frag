// A lamp's pool of light on the ground. Lamps run from amber to white, so green follows from red and blue.

layout(location = 0) in vec2 from_middle;
layout(location = 1) flat in vec2 red_and_blue;
layout(location = 0) out vec2 light;

const float FOCUS = 5.0;  // The square of the pool's radius over the lamp's height.

void main() {
    float radius_squared = dot(from_middle, from_middle);
    float slant = 1.0 + FOCUS * radius_squared;
    light = red_and_blue * max(1.0 - radius_squared, 0.0) * inversesqrt(slant) / slant;
}
