// A paint is flags, a material and an sRGB colour in one word.
#include "generated/materials.glsl"

const uint PAINT_FLAGS = (FACADE_BLANK | FACADE_SHOPS) << MATERIAL_SHIFT;
const uint INDOORS = FACADE_SHOPS << MATERIAL_SHIFT;  // In the G-buffer, on any material but a facade.

uint material_of(uint paint) {
    return (paint & ~PAINT_FLAGS) >> MATERIAL_SHIFT;
}

bool has_flag(uint paint, uint flag) {
    return (paint & flag << MATERIAL_SHIFT) != 0u;
}

bool is_facade(uint material) {
    return material <= MATERIAL_CLADDING;
}

bool is_indoors(uint paint) {
    return (paint & INDOORS) != 0u && !is_facade(material_of(paint));
}

vec3 srgb_of(uint paint) {
    return vec3(ivec3(paint >> 16, paint >> 8, paint) & 255) * (1.0 / 255.0);
}

// Linear. The cubic is within 0.002 of the sRGB curve, and far cheaper than a power.
vec3 colour_of(uint paint) {
    vec3 srgb = srgb_of(paint);
    return srgb * (srgb * (srgb * 0.305 + 0.682) + 0.013);
}
