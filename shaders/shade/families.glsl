// Which shader a material belongs to, and the depth that marks its pixels.
#include "common/paint.glsl"
#include "generated/shading.glsl"

uint family_of(uint material) {
    return is_facade(material) ? SHADER_FACADE : material >= MATERIAL_ASPHALT && material <= MATERIAL_PATH ? SHADER_GROUND : SHADER_OBJECT;
}

// A whole number of the 16-bit target's steps, so that it rounds alike from a vertex and from a fragment.
float family_depth(uint family) {
    return float(family) / 15.0;
}
