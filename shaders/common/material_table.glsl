// Materials that are rows of the world's MaterialTable, and not procedural patterns.
#include "common/material.glsl"
#include "generated/material_table.glsl"

layout(constant_id = 15) const bool OWN_MATERIALS = false;  // Without any, all that reads them is compiled out.
layout(constant_id = 22) const uint RESTYLED = 0u;  // Likewise, a bit for each kind of surface that a scene restyles.

bool is_in_table(uint material) {
    return OWN_MATERIALS && pattern_of(material) == PATTERN_TABLE;
}

Material row_of(uint material) {
    return material_at(is_in_table(material) ? material & (1u << PATTERN_SHIFT) - 1u : 0u);
}

bool restyles(uint surfaces) {
    return (RESTYLED & surfaces) != 0u;
}

// The row that is laid over a pattern: a facade style's `wall` if that is not 0, or else the pattern's own.
uint restyling_row(uint material, uint wall) {
    bool is_paint = (material & ~MATERIAL_FLAGS) == (PATTERN_ASPHALT << PATTERN_SHIFT | ROAD_PAINT_COLOUR);
    return max(wall, pattern_of(material) * uint(!is_paint));
}
