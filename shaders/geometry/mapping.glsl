// How a vertex's uv lies on its face: across it, or in bays and floors on a facade.
#include "generated/habits.glsl"
#include "geometry/gbuffer.glsl"
#include "geometry/placement.glsl"

struct Mapping {
    vec2 uv;
    vec2 cell;  // Metres in one unit of u and of v.
    uint material;
};

// A side of a shared mesh takes its window grid from the instance.
Mapping fitted_facade(uint material, bool along_x, vec2 face) {
    vec2 counts = vec2(along_x ? instance_grid.x : instance_grid.y, instance_grid.z);
    if (counts.x == 0.0 || counts.y == 0.0) material |= FACADE_BLANK << PATTERN_SHIFT;
    counts = max(counts, 1.0);
    vec2 uv = vec2(vertex_uv.x, vertex_position.y) * counts + vec2(0.0, instance_grid.w);
    return Mapping(uv, face / counts, material);
}

Mapping map_vertex(vec3 normal) {
    bool is_upright = abs(vertex_normal.y) < 0.1, along_x = abs(vertex_normal.z) >= abs(vertex_normal.x);
    vec2 face = is_upright ? vec2(along_x ? instance.size.x : instance.size.z, instance.size.y) : instance.size.xz;
    bool is_fitted = vertex_cell.x == 0.0;
    Mapping mapping = Mapping(vertex_uv, is_fitted ? face : vertex_cell, placed_material());
    if (!is_facade(pattern_of(mapping.material))) return mapping;

    if (!is_upright) mapping.material |= FACADE_BLANK << PATTERN_SHIFT;
    else if (is_fitted) mapping = fitted_facade(mapping.material, along_x, face);
    if (!has_flag(mapping.material, FACADE_BLANK)) {
        mapping.uv.x += BAYS_BETWEEN_WALLS * floor(dot(normal.xz, WALL_NUMBERING) + FIRST_WALL);
    }
    return mapping;
}
