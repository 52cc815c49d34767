#include "materials/vertex.glsl"

void main() {
    pass_material();
    gl_Position = to_clip(placed_position());
}
