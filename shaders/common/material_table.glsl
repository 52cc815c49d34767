// Materials that are rows of the world's MaterialTable, and not procedural patterns.
#include "common/material.glsl"
#include "generated/material_table.glsl"

layout(constant_id = 15) const bool OWN_MATERIALS = false;  // Without any, all that reads them is compiled out.

bool is_in_table(uint material) {
    return OWN_MATERIALS && pattern_of(material) == PATTERN_TABLE;
}

Material row_of(uint material) {
    return material_at(is_in_table(material) ? material & (1u << PATTERN_SHIFT) - 1u : 0u);
}
