#include "shade/materials/sprawl.glsl"

layout(location = 0) out vec4 colour;

void main() {
    Surface surface = read_surface();
    colour = lit(surface, sprawl_finish(surface));
}
