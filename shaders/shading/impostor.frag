#include "shading/patterns/impostor.glsl"

void main() {
    Surface surface = read_surface();
    colour = lit(surface, impostor_finish(surface));
}
