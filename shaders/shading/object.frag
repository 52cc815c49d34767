#include "shading/patterns/object.glsl"

void main() {
    Surface surface = read_surface();
    colour = lit(surface, object_finish(surface));
}
