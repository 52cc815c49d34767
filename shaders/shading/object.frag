#include "shading/patterns/object.glsl"

layout(location = 0) out vec4 colour;

void main() {
    Surface surface = read_surface();
    colour = lit(surface, object_finish(surface));
}
