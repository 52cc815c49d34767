#include "shading/patterns/ground.glsl"

void main() {
    Surface surface = read_surface();
    colour = lit(surface, ground_finish(surface));
}
