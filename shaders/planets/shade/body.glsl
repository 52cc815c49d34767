// One planet as the camera sees it. Lengths are in its radii.
#include "generated/body.glsl"
#include "generated/layouts.glsl"

const float SUNLIGHT = 1.9;  // What a white surface that faces the sun gives back.
const float CORONA_RADIUS = 0.2;  // Radians.

// Through a pixel, to one unit along the view axis.
vec3 ray_through(vec2 pixel) {
    return camera.corner + camera.across * pixel.x + camera.down * pixel.y;
}

// From the planet's centre.
vec3 eye_position() {
    return planet.anchor + planet.eye;
}

// How far along the ray a sphere about the centre begins and ends. They are equal if the ray misses it.
vec2 sphere_span(vec3 direction, float radius) {
    float nearest = -dot(eye_position(), direction);
    vec3 closest = eye_position() + direction * nearest;
    return nearest + vec2(-1.0, 1.0) * sqrt(max(radius * radius - dot(closest, closest), 0.0));
}
