// The whole picture, or only the sun while daylight drowns the stars.
#include "planets/shade/rectangle.glsl"

void main() {
    relay();
    float radius = outlook.darkness > 0.0 ? 1.0 : CORONA_RADIUS;
    gl_Position = vec4(rectangle_corner(in_view(outlook.sun), radius), 0.0, 1.0);
}
