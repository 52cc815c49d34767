// A packed material is flags, a pattern and an sRGB colour in one word.
#include "generated/materials.glsl"

const uint MATERIAL_FLAGS = (FACADE_BLANK | FACADE_SHOPS) << PATTERN_SHIFT;
const uint INDOORS = FACADE_SHOPS << PATTERN_SHIFT;  // In the G-buffer, on any pattern but a facade's.
const uint IN_TUNNEL = FACADE_BLANK << PATTERN_SHIFT;  // Likewise, and in meshes and instances too.

uint pattern_of(uint material) {
    return (material & ~MATERIAL_FLAGS) >> PATTERN_SHIFT;
}

bool has_flag(uint material, uint flag) {
    return (material & flag << PATTERN_SHIFT) != 0u;
}

bool is_facade(uint pattern) {
    return pattern <= PATTERN_CLADDING;
}

bool is_indoors(uint material) {
    return (material & INDOORS) != 0u && !is_facade(pattern_of(material));
}

bool is_in_tunnel(uint material) {
    return (material & IN_TUNNEL) != 0u && !is_facade(pattern_of(material));
}

vec3 srgb_of(uint material) {
    return vec3(ivec3(material >> 16, material >> 8, material) & 255) * (1.0 / 255.0);
}

// Linear. The cubic is within 0.002 of the sRGB curve, and far cheaper than a power.
vec3 colour_of(uint material) {
    vec3 srgb = srgb_of(material);
    return srgb * (srgb * (srgb * 0.305 + 0.682) + 0.013);
}
