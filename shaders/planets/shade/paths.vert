// Every orbit, as a ribbon of even width on the screen that fades out behind its planet.
#include "common/views.glsl"
#include "generated/paths.glsl"

uniform Paths { Path paths[MOST_PLANETS]; };

layout(location = 0) out vec4 light_and_side;

const float TAU = 6.2831853;
const float HALF_WIDTH = 1.4;  // Pixels.
const float FAINTEST = 0.2;

void main() {
    const int CORNERS[6] = {0, 1, 2, 2, 1, 3};
    uint segment = uint(gl_VertexIndex) / 6u;
    int corner = CORNERS[gl_VertexIndex % 6];
    Path path = paths[segment / PATH_SEGMENTS];
    float lap = float(segment % PATH_SEGMENTS + uint(corner >> 1)) / float(PATH_SEGMENTS);
    float side = float(corner & 1) * 2.0 - 1.0;
    // The path starts and ends clear of its planet.
    float angle = mix(path.gap, TAU - path.gap, lap);
    vec3 quarter_on = vec3(path.arm.z, 0.0, -path.arm.x);
    vec3 position = path.hub + path.arm * cos(angle) + quarter_on * sin(angle);
    vec3 heading = quarter_on * cos(angle) - path.arm * sin(angle);
    vec3 across = normalize(cross(normalize(heading), normalize(position)));
    position += across * (side * HALF_WIDTH * path.pixel * length(position));
    gl_Position = views[0].clip_from_eye * vec4(position, 1.0);
    light_and_side = vec4(path.light * mix(FAINTEST, 1.0, lap * lap * lap), side);
}
