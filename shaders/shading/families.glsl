// Which family of materials a pixel belongs to. Each has a shader of its own, which leaves out what it cannot meet.
#include "common/material.glsl"
#include "generated/shading.glsl"

layout(constant_id = 12) const uint FAMILY = SHADER_INTERIOR;
const bool DISTANT = FAMILY == SHADER_DISTANT || FAMILY == SHADER_DISTANT_FACADE || FAMILY == SHADER_IMPOSTOR;

// Fine detail fades between these widths of a pixel, in metres, and past them is not computed at all.
const vec2 DETAIL_FADE = vec2(0.28, 0.46);

bool is_between(uint value, uint first, uint last) {
    return value - first <= last - first;
}

bool is_ground(uint pattern) {
    return is_between(pattern, PATTERN_ASPHALT, PATTERN_PATH);
}

// Out of doors. Later lines override earlier ones.
uint family_of(uint pattern, bool is_distant) {
    uint family = mix(SHADER_MATTE, SHADER_FOLIAGE, pattern == PATTERN_FOLIAGE);
    family = mix(family, SHADER_GLOSSY, is_between(pattern, PATTERN_METAL, PATTERN_GLASS));
    family = mix(family, SHADER_ROOF, is_between(pattern, PATTERN_FLAT_ROOF, PATTERN_AWNING));
    family = mix(family, SHADER_GROUND, is_ground(pattern));
    family = mix(family, SHADER_DISTANT, is_distant);
    family = mix(family, SHADER_GLOSSY, pattern == PATTERN_TABLE);
    family = mix(family, mix(SHADER_FACADE, SHADER_DISTANT_FACADE, is_distant), is_facade(pattern));
    family = mix(family, SHADER_TERRAIN, is_between(pattern, PATTERN_LAND, PATTERN_GRANITE));
    family = mix(family, SHADER_IMPOSTOR, is_between(pattern, PATTERN_IMPOSTOR, PATTERN_BOROUGHS));
    family = mix(family, SHADER_COUNTRY, pattern == PATTERN_FIELDS);
    return mix(family, SHADER_WATER, pattern == PATTERN_WATER);
}

// Whether this shader can meet the pattern. For a constant pattern it is a constant.
bool may_meet(uint pattern) {
    return family_of(pattern, DISTANT) == FAMILY;
}

// In these families a coarse pixel lies on one face. In the others, each of its pixels has its own material and normal.
bool keeps_to_a_face(uint family) {
    return is_between(family, SHADER_FACADE, SHADER_CEILING);
}
