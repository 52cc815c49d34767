// Puts all but blended and transmissive materials out of sight.
#define TABLE
#include "common/material_table.glsl"
#include "materials/vertex.glsl"

layout(location = 0) out vec3 normal;
layout(location = 1) flat out vec2 slot_and_indoors;

void main() {
    pass_material();
    normal = placed_normal();
    slot_and_indoors = vec2(placed_slot(), instance.building_index != 0u);
    Material row = row_of(own_material);
    gl_Position = row.solid_from > row.shown_from ? to_clip(own_position) : vec4(2.0, 2.0, 0.0, 1.0);
}
