// Which shader a pixel belongs to, and the depth that marks it.
#include "common/paint.glsl"
#include "generated/shading.glsl"

// Fine detail fades between these widths of a pixel, in metres, and past them is not computed at all.
const vec2 DETAIL_FADE = vec2(0.28, 0.46);

bool is_ground(uint material) {
    return material >= MATERIAL_ASPHALT && material <= MATERIAL_PATH;
}

uint family_of(uint material, float pixel_width) {
    uint family = is_facade(material) ? SHADER_FACADE : is_ground(material) ? SHADER_GROUND : SHADER_OBJECT;
    family = pixel_width < DETAIL_FADE.y ? family : SHADER_DISTANT;
    if (material >= MATERIAL_LAND && material <= MATERIAL_GRANITE) family = SHADER_TERRAIN;
    if (material == MATERIAL_SPRAWL || material == MATERIAL_BOROUGHS) family = SHADER_SPRAWL;
    return material == MATERIAL_FIELDS ? SHADER_COUNTRY : material == MATERIAL_WATER ? SHADER_WATER : family;
}

float family_depth(uint family) {
    return float(int(family)) * FAMILY_STEP;
}
