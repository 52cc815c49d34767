// How a vertex's uv lies on its face: across it, or in bays and floors on a facade.
#include "generated/habits.glsl"
#include "geometry/gbuffer.glsl"
#include "geometry/placement.glsl"

struct Mapping {
    vec2 uv;
    vec2 cell;  // Metres in one unit of u and of v.
    uint paint;
};

// A side of a shared mesh takes its window grid from the instance.
Mapping fitted_facade(uint paint, bool along_x, vec2 face) {
    vec2 counts = vec2(along_x ? instance_grid.x : instance_grid.y, instance_grid.z);
    if (counts.x == 0.0 || counts.y == 0.0) paint |= FACADE_BLANK << MATERIAL_SHIFT;
    counts = max(counts, 1.0);
    vec2 uv = vec2(vertex_uv.x, vertex_position.y) * counts + vec2(0.0, instance_grid.w);
    return Mapping(uv, face / counts, paint);
}

Mapping map_vertex(vec3 normal) {
    bool is_upright = abs(vertex_normal.y) < 0.1, along_x = abs(vertex_normal.z) >= abs(vertex_normal.x);
    vec2 face = is_upright ? vec2(along_x ? instance.size.x : instance.size.z, instance.size.y) : instance.size.xz;
    bool is_fitted = vertex_cell.x == 0.0;
    Mapping mapping = Mapping(vertex_uv, is_fitted ? face : vertex_cell, placed_paint());
    if (!is_facade(material_of(mapping.paint))) return mapping;

    if (!is_upright) mapping.paint |= FACADE_BLANK << MATERIAL_SHIFT;
    else if (is_fitted) mapping = fitted_facade(mapping.paint, along_x, face);
    if (!has_flag(mapping.paint, FACADE_BLANK)) {
        mapping.uv.x += BAYS_BETWEEN_WALLS * floor(dot(normal.xz, WALL_NUMBERING) + FIRST_WALL);
    }
    return mapping;
}
