// Flat shading: each face in one sunlit colour.
#include "materials/facade_look.glsl"
#include "materials/vertex.glsl"

layout(location = 0) flat out vec4 colour_and_slot;

const vec3 SUN = normalize(vec3(0.5, 0.8, 0.33));
const vec3 SUNLIGHT = vec3(0.52, 0.48, 0.40);
const vec3 SKYLIGHT = vec3(0.50, 0.54, 0.62);
const vec3 SHADE_CONTRAST = vec3(-0.05, 0.1, 0.05);  // Tells apart the faces that the sun does not reach.
const vec3 OPEN_GROUND = vec3(0.36, 0.43, 0.26), ROOFS = vec3(0.62, 0.56, 0.52);
const vec3 GLASS = vec3(0.3, 0.36, 0.42);
const float BOROUGH_ROOFS = 0.3;

// An impostor's packed material holds the share of the ground that is built on, or a seed, and not a colour.
vec3 plain_colour(uint material) {
    if (is_in_table(material)) {
        Material row = row_of(material);
        return srgb_of(row.colour) * mix(vec3(1.0), GLASS, row.transmission);
    }
    uint pattern = pattern_of(material);
    vec3 srgb = srgb_of(pattern == PATTERN_STREET ? ASPHALT_COLOUR : material);
    if (RESTYLED != 0u) {
        Material laid = material_at(restyling_row(material, look_of(material).wall));
        srgb = mix(srgb, srgb_of(laid.mean_colour), bvec3(laid.replaces >= REPLACES_COLOUR));
    }
    if (pattern != PATTERN_IMPOSTOR && pattern != PATTERN_BOROUGHS) return srgb;
    return mix(OPEN_GROUND, ROOFS, pattern == PATTERN_IMPOSTOR ? srgb.r : BOROUGH_ROOFS);
}

void main() {
    pass_material();
    vec3 normal = placed_normal();
    vec3 light = SUNLIGHT * max(dot(normal, SUN), 0.0) + SKYLIGHT * (1.0 + dot(normal, SHADE_CONTRAST));
    colour_and_slot = vec4(plain_colour(placed_material()) * light, placed_slot());
    gl_Position = to_clip(placed_position());
}
