// The whole picture, or only the sun while daylight drowns the stars.
#include "planets/shade/rectangle.glsl"

void main() {
    relay();
    float radius = camera.darkness > 0.0 ? 1.0 : CORONA_RADIUS;
    gl_Position = vec4(rectangle_corner(in_view(camera.sun), radius), 0.0, 1.0);
}
