// For street lamps' maps. What is indoors is left out, so that it can move without making one stale.
#include "materials/vertex.glsl"

void main() {
    pass_material();
    gl_Position = instance.building_index == 0u ? to_clip(placed_position()) : vec4(2.0, 2.0, 0.0, 1.0);
}
