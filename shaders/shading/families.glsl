// Which shader a pixel belongs to, and the depth that marks it.
#include "common/material.glsl"
#include "generated/shading.glsl"

// Fine detail fades between these widths of a pixel, in metres, and past them is not computed at all.
const vec2 DETAIL_FADE = vec2(0.28, 0.46);

bool is_ground(uint pattern) {
    return pattern >= PATTERN_ASPHALT && pattern <= PATTERN_PATH;
}

uint family_of(uint pattern, float pixel_width) {
    uint family = is_facade(pattern) ? SHADER_FACADE : is_ground(pattern) ? SHADER_GROUND : SHADER_OBJECT;
    family = pixel_width < DETAIL_FADE.y ? family : SHADER_DISTANT;
    if (pattern >= PATTERN_LAND && pattern <= PATTERN_GRANITE) family = SHADER_TERRAIN;
    if (pattern == PATTERN_IMPOSTOR || pattern == PATTERN_BOROUGHS) family = SHADER_IMPOSTOR;
    return pattern == PATTERN_FIELDS ? SHADER_COUNTRY : pattern == PATTERN_WATER ? SHADER_WATER : family;
}

float family_depth(uint family) {
    return float(int(family)) * FAMILY_STEP;
}
