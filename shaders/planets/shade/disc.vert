// The rectangle that holds a planet and its air, at the depth of their far side.
#include "planets/shade/rectangle.glsl"

void main() {
    relay();
    vec3 centre = in_view(-eye_position());
    float farthest = (centre.z + planet.reach) * planet.radius;
    vec2 corner = rectangle_corner(centre, planet.reach);
    gl_Position = farthest > NEAR ? vec4(corner, NEAR / farthest, 1.0) : vec4(0.0, 0.0, 0.0, 1.0);
}
