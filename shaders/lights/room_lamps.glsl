// A room's lamps. Each is a spot that shines down and can have a shadow, and a soft light up and around.
#include "lights/place.glsl"
#include "materials/packing.glsl"
#include "shading/families.glsl"

const bool FACES_DOWN = FAMILY == SHADER_CEILING;  // No spot and no sunshine reach it, so it reads no shadow map.

const float SPOT_EDGE = 0.9;         // Of the tangent, over which the cone fades.
const float SPOT_SOFTNESS = 0.16;    // In reaches squared, added to a squared distance: a lamp is no point.
const float FILL_SOFTNESS = 1.0;     // Square metres, likewise.
const float UNSHADED = 0.12;         // The share of a spot that finds its way into its shadows.
const vec2 DOWNLIGHT = vec2(0.085, 0.03);  // The radius of a lamp that is sunk in the ceiling, and its depth.
const float DOWNLIGHT_GLOW = 7.0;
const float DOWNLIGHT_REACH = 0.5;   // Metres from its middle within which a pixel may show some of it.
const float FAINT_SPOT = 0.06;       // Spots fainter than this hardly count in estimating what hangs over a point.
const float GLINT = 0.035;
const float LAMP_ROUGHNESS = 0.25;   // A lamp is wide, so its highlight is never sharper than this.

struct Lamplight {
    vec3 diffuse, glints;
    vec3 highlights;  // On a material of the table.
    vec2 hidden;  // How much of the spots' light their maps stop, and how much there was to stop.
    vec3 downlight;  // The glow of a lamp that is sunk in this surface close by,
    vec2 to_downlight;  // and the way to its middle.
};

Place lit_place;
vec3 lit_reflection;
float lit_sharpness;
MaterialSample lit_material;
Response lit_response;
Lamplight lamplight;

void on_light(Light light) {
    vec3 towards = light.position - lit_place.at, normal = lit_place.normal, strength = bytes_of(light.strength).xyz;
    float level = dot(towards.xz, towards.xz), reach = light.reach * light.reach, facing = dot(towards, normal);
    float within = saturate(1.0 - level / reach), squared = level + towards.y * towards.y + 1e-6;
    float inverse = inversesqrt(squared), radius = sqrt(level);
    float cone = saturate((SPOT_TANGENT - radius / max(towards.y, 1e-3)) * (1.0 / SPOT_EDGE));
    float spot = strength.x * strength.x * STRENGTH_RANGE.x * cone * cone * (3.0 - 2.0 * cone)
               * saturate(facing * inverse) / (squared + SPOT_SOFTNESS * reach);
    if (FACES_DOWN) spot = 0.0;

    // In another room than its own, a light has only what its map lets through the door.
    bool is_own = halves_of(light.rooms).x == room_of(lit_place.cell);
    float weight = shadow_weight(light), bottom = light.position.y + UNDER_FLOOR;
    float seen = FACES_DOWN ? 1.0 : spot_visibility(light, -towards, normal, bottom, spot * within * weight > 0.0);
    lamplight.hidden += (is_own ? spot * within : 0.0) * vec2(weight * (1.0 - seen), 1.0);
    spot *= is_own ? 1.0 - weight * (1.0 - UNSHADED) * (1.0 - seen) : weight * seen;

    float drop = (2.0 * strength.z - 1.0) * STRENGTH_RANGE.z, rise = towards.y - drop;
    float spread = inversesqrt(level + rise * rise + FILL_SOFTNESS);
    float fill = strength.y * STRENGTH_RANGE.y * saturate(0.5 + (facing - drop * normal.y) * spread) * spread * spread;

    vec3 colour = colour_of(light.colour) * (within * within);
    lamplight.diffuse += colour * (spot + (is_own ? fill : 0.0));
    if (normal.y < -0.9 && is_own && abs(towards.y) < DOWNLIGHT.y && radius < DOWNLIGHT_REACH) {
        lamplight.downlight = colour * DOWNLIGHT_GLOW;
        lamplight.to_downlight = towards.xz;
    }
#ifdef TABLE
    vec3 lobes = highlight(lit_material, lit_response, -lit_place.view, towards * inverse);
    lamplight.highlights += colour * spot * lobes;
#endif
    if (HIGH_QUALITY) {
        float lobe = 1.0 / (1.0 + lit_sharpness * (1.0 - dot(lit_reflection, towards) * inverse));
        lamplight.glints += colour * (spot * lobe * lobe);
    }
}

// Sets the material whose highlights `shine_lamps` finds.
void aim_highlights(Place p, MaterialSample own, Response response) {
    lit_material = own;
    lit_material.normal = p.normal;
    lit_material.roughness = max(own.roughness, LAMP_ROUGHNESS);
    lit_material.clear_coat_roughness = max(own.clear_coat_roughness, LAMP_ROUGHNESS);
    lit_response = response;
}

// The light of the lamps of this place's cluster. `count` gets how many there are.
Lamplight shine_lamps(Place p, float sharpness, out int count) {
    lit_place = p;
    lit_reflection = reflect(p.view, p.normal);
    lit_sharpness = sharpness;
    lamplight = Lamplight(vec3(0.0), vec3(0.0), vec3(0.0), vec2(0.0, FAINT_SPOT), vec3(0.0), vec2(0.0));
    count = visit_lights(p.storey, p.cell_number, room_of(p.cell));
    lamplight.glints *= GLINT * sharpness;
    return lamplight;
}
