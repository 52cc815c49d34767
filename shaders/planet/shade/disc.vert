// The rectangle that holds a planet and its air, at the depth of their far side.
#define RELAYS
#include "planet/shade/body.glsl"

const float WIDEST_ANGLE = 1.565, SLACK = 1.02;

// The tangents of the angles between which the planet lies, along one axis of the picture.
vec2 extent(float aside, float ahead) {
    float reach = stance.reach * SLACK, distance = length(vec2(aside, ahead));
    if (distance <= reach) return vec2(-1.0, 1.0) * tan(WIDEST_ANGLE);
    return tan(clamp(atan(aside, ahead) + vec2(-1.0, 1.0) * asin(reach / distance), -WIDEST_ANGLE, WIDEST_ANGLE));
}

void main() {
    relay();
    vec3 right = normalize(outlook.across), down = normalize(outlook.down);
    vec3 centre = -eye_position() * mat3(right, down, cross(right, down));
    const int CORNERS[6] = {0, 1, 2, 2, 1, 3};
    int corner = CORNERS[gl_VertexIndex];
    vec2 tangents = vec2(extent(centre.x, centre.z)[corner & 1], extent(centre.y, centre.z)[corner >> 1]);
    float farthest = (centre.z + stance.reach) * stance.radius;
    vec2 screen = clamp(tangents / outlook.half_extent, -1.0, 1.0);
    gl_Position = farthest > NEAR ? vec4(screen, NEAR / farthest, 1.0) : vec4(0.0, 0.0, 0.0, 1.0);
}
