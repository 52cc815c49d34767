#include "geometry/mapping.glsl"
#include "materials/vertex.glsl"

layout(location = 0) out vec3 normal;
layout(location = 1) out vec2 uv_in_steps;
layout(location = 2) flat out uvec4 face;
layout(location = 3) flat out vec4 facet_and_slot;

void main() {
    pass_material();
    normal = placed_normal();
    Mapping mapping = map_vertex(normal);
    uv_in_steps = mapping.uv * uv_steps(mapping.material);
    face = in_building(pack_face(mapping.cell, instance.seed, mapping.material), instance.building_index);
    facet_and_slot = vec4(normal * vertex_normal.w, placed_slot());
    normal *= 1.0 - vertex_normal.w;
    gl_Position = to_clip(placed_position());
}
