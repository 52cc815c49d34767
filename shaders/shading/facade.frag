#include "shading/patterns/facade.glsl"

void main() {
    Surface surface = read_surface();
    colour = lit(surface, facade_finish(surface));
}
