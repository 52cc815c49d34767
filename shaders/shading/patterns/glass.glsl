// How panes reflect, faked or real.
#include "shading/patterns/blinds.glsl"

const float PANE_WOBBLE = 0.035;  // No two panes lie in quite the same plane.
const float GLASS_ROUGHNESS = 0.12;
const float PANE_MIRROR = 0.11, RIBBON_MIRROR = 0.2;
const vec2 TINT = vec2(0.08, 0.62);           // A curtain wall's grey and coloured reflectance.
const vec2 TINT_LEVELLING = vec2(0.28, 0.3);  // Brings dark and pale colours to about one brightness.

// Reflectance seen head on. A curtain wall's takes the building's colour.
vec3 glass_mirror(Surface s, bool is_shop) {
    bool is_curtain = s.pattern == PATTERN_CURTAIN, is_glassy = is_curtain || s.pattern == PATTERN_RIBBON;
    vec3 tinted = TINT.x + TINT.y * s.colour / max(luminance(s.colour) + TINT_LEVELLING.x, TINT_LEVELLING.y);
    vec3 usual = mix(vec3(is_glassy ? RIBBON_MIRROR : PANE_MIRROR), tinted, bvec3(is_curtain && !is_shop));
    return set_colour(s.look.glass_mirror * uint(!is_shop), usual);
}

vec3 glass_normal(vec3 wall, uint bits, float strength) {
    vec2 wobble = (vec2(random(bits, 1), random(bits, 2)) - 0.5) * (PANE_WOBBLE * strength);
    return normalize(wall + vec3(wall.z * wobble.x, wobble.y, -wall.x * wobble.x));
}
