// The part of the picture that a ball covers, as two triangles.
#define RELAYS
#include "planets/shade/body.glsl"

const float WIDEST_ANGLE = 1.565, SLACK = 1.02;

// Right, down and forward from the eye.
vec3 in_view(vec3 from_eye) {
    vec3 right = normalize(camera.across), down = normalize(camera.down);
    return from_eye * mat3(right, down, cross(right, down));
}

// The tangents of the angles between which the ball lies, along one axis of the picture.
vec2 extent(float aside, float ahead, float radius) {
    float distance = length(vec2(aside, ahead));
    if (distance <= radius) return vec2(-1.0, 1.0) * tan(WIDEST_ANGLE);
    return tan(clamp(atan(aside, ahead) + vec2(-1.0, 1.0) * asin(radius / distance), -WIDEST_ANGLE, WIDEST_ANGLE));
}

vec2 rectangle_corner(vec3 centre, float radius) {
    const int CORNERS[6] = {0, 1, 2, 2, 1, 3};
    int corner = CORNERS[gl_VertexIndex];
    vec2 across = extent(centre.x, centre.z, radius * SLACK), down = extent(centre.y, centre.z, radius * SLACK);
    vec2 tangents = vec2(across[corner & 1], down[corner >> 1]) - camera.shift * camera.pixel;
    return clamp(tangents / camera.half_extent, -1.0, 1.0);
}
