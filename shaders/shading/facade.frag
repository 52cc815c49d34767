#include "shading/patterns/facade.glsl"

layout(location = 0) out vec4 colour;

void main() {
    Surface surface = read_surface();
    colour = lit(surface, facade_finish(surface));
}
