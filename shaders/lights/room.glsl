// The light that leaves a surface indoors: daylight from the panes, the sun, lamps, and what they bounce.
#include "generated/habits.glsl"
#include "lights/near_sun.glsl"
#include "lights/room_lamps.glsl"
#include "shade/materials/interior.glsl"

layout(constant_id = 11) const float INTERIOR_RADIUS = 40.0;

// Exposure is set for the street, so daylight indoors is lifted, and by its root, as an eye would have it.
const float PANE_LIGHT = 3.1, BOUNCED_DAYLIGHT = 1.25, SUN_BOUNCE = 0.16, SUN_LIGHT = 1.45;
const float SKY_PALENESS = 0.5;        // Mixed with the street's light, the sky's is not so blue indoors.
const float BOUNCED_LAMPLIGHT = 0.21;
const vec3 MEAN_LAMPLIGHT = vec3(0.12, 0.17, 0.42);  // On a ceiling, a wall and a floor.
const float OUTSHONE = 9.0;            // How far daylight in a room dims its lamps.
const float FLOOR_TINT = 0.4;          // Of bounced light.
const vec2 CORNER = vec2(0.42, 0.9);   // How much darker a corner is, and over how many metres.
const float LAMP_FADE = 7.0;           // The last metres of LIGHT_DISTANCE.
const float FITTING_GLOW = 3.6, SCREEN_GLOW = 0.75;
const vec2 SHARPNESS = vec2(4.0, 90.0);  // Of reflections: matt, and glossy.
// From the street a room dims to what the faked ones show, from this many metres to the interior radius.
const float STREET_FROM = 2.0;
const float DAYLIGHT_FROM_STREET = 0.12, GLOW_FROM_STREET = 1.9;

struct Daylit {
    vec3 towards;   // The panes.
    float direct, bounced;
};

Daylit daylight_at(Place p) {
    vec2 towards = 2.0 * vec2(between_corners(p, p.cell.towards_x), between_corners(p, p.cell.towards_z)) - 1.0;
    vec2 roots = vec2(between_corners(p, p.cell.direct), between_corners(p, p.cell.bounced)) * sqrt(BRIGHTEST_DAYLIGHT);
    return Daylit(vec3(towards.x, 0.0, towards.y), roots.x * (0.45 + roots.x) / (1.0 + roots.x), roots.y / (0.6 + roots.y));
}

// The share of bounced light that the room's own corners leave.
float out_of_corners(Place p) {
    vec2 free = vec2(between_corners(p, p.cell.free_x), between_corners(p, p.cell.free_z)) * WIDEST_GAP;
    vec3 gaps = vec3(free.x, abs(min(p.at.y, p.storey.height - p.at.y)), free.y);
    vec3 near = 1.0 - clamp(gaps * (1.0 / CORNER.y), 0.0, 1.0);
    vec3 left = 1.0 - CORNER.x * near * near * (1.0 - p.normal * p.normal);
    return left.x * left.y * left.z;
}

// What the panes send to a surface that faces this way: sky from above, and the street from below.
vec3 pane_light(Daylit day, vec3 normal, vec3 sky) {
    float facing = saturate(0.36 + 0.64 * dot(normal, day.towards) + 0.26 * normal.y);
    return mix(daylight.bounce, sky, 0.72 + 0.28 * normal.y) * (PANE_LIGHT * day.direct * facing);
}

float sunshine(Place p, vec3 position, vec3 normal) {
    vec3 at = in_near_layers(position, normal);
    float weight = near_layers_weight(length(position)) * saturate(1.0 - eye_outside(p).y / NEAR_HEIGHT);
    return weight * past_still(at) * past_moving(at) * saturate(dot(normal, daylight.key));
}

// The scales of lamplight and of daylight, which go from 1 to the faked rooms' as the eye leaves the building.
void expose(Place p, Room room, Daylit day, out vec3 lamps, out float sky) {
    float near = 1.0 - saturate((length(eye_outside(p)) - STREET_FROM) / max(INTERIOR_RADIUS - STREET_FROM, 1.0));
    near *= near * near;
    vec4 glow = bytes_of(room.glow);
    vec3 faked = glow.rgb * (BRIGHTEST_GLOW * GLOW_FROM_STREET * (glow.a + daylight.lamps));
    float dimmed = 1.0 / (1.0 + OUTSHONE * day.bounced * luminance(daylight.skylight));
    lamps = mix(faked / max(colour_of(room.lamps), 0.1), vec3(dimmed), near);
    sky = mix(DAYLIGHT_FROM_STREET, 1.0, near);
}

// `position` and `view` are along the world's axes, and `openness` is what ambient occlusion leaves.
vec3 shade_room(uvec4 words, vec3 position, vec3 view, float pixel_width, float openness) {
    vec3 normal = unpack_normal(words);
    Place p = find_place(unpack_site(words), position, normal, view);
    Room room = room_at(p.storey.first_room + room_of(p.cell));
    float facing = max(-dot(p.view, p.normal), 0.03);
    vec3 blur = pixel_width * max(vec3(1.0), abs(p.view) * (1.0 - abs(p.normal)) / facing);
    Covering cover = covering(words.w, p.at, p.normal, blur);

    int count;
    float sharpness = mix(SHARPNESS.x, SHARPNESS.y, cover.gloss * cover.gloss);
    Lamplight real = shine_lamps(p, sharpness, max(blur.x, blur.z), count);
    if (SHOW_CLUSTERS) return heat(count) * (0.8 + 0.2 * normal.y) * openness;

    Daylit day = daylight_at(p);
    vec3 lamp_scale, bulbs = colour_of(room.lamps);
    float day_scale;
    expose(p, room, day, lamp_scale, day_scale);
    float reality = saturate((LIGHT_DISTANCE - length(position * vec3(1.0, HEIGHT_COUNTS, 1.0))) / LAMP_FADE);
    reality *= float(p.storey.light_count > 0);
    float mean = mix(MEAN_LAMPLIGHT.y, normal.y > 0.0 ? MEAN_LAMPLIGHT.z : MEAN_LAMPLIGHT.x, abs(normal.y));
    vec3 lamps = mix(bulbs * mean, real.diffuse, reality) * lamp_scale;

    vec3 sky = mix(daylight.skylight, vec3(luminance(daylight.skylight + 0.3 * daylight.glow)), SKY_PALENESS);
    float sunny = saturate(0.35 + dot(unturn(p.axis, daylight.key), day.towards));
    vec3 floor_colour = colour_of(room.floor_paint);
    vec3 tint = mix(vec3(1.0), floor_colour / max(luminance(floor_colour), 0.01), FLOOR_TINT * (0.6 - 0.4 * normal.y));
    vec3 bounced = (sky * BOUNCED_DAYLIGHT + daylight.key_light * (SUN_BOUNCE * sunny)) * (day.bounced * day_scale);
    bounced = (bounced + bulbs * lamp_scale * BOUNCED_LAMPLIGHT) * tint * (out_of_corners(p) * openness);
    vec3 sun = daylight.key_light * (SUN_LIGHT * day_scale * sunshine(p, position, normal));
    vec3 panes = pane_light(day, p.normal, sky) * (day_scale * openness);
    vec3 light = bounced + panes + sun + lamps * (0.5 + 0.5 * openness);

    uint material = material_of(words.w);
    if (material == MATERIAL_SCREEN) light = light * 0.2 + SCREEN_GLOW * day_scale;
    if (material == MATERIAL_ROOM_LAMP && room.lamps != 0u) light += FITTING_GLOW * mix(lamp_scale, vec3(day_scale), 0.5);

    float glancing = (1.0 - facing) * (1.0 - facing);
    vec3 mirrored = reflect(p.view, p.normal);
    float window = saturate(dot(mirrored, day.towards) - 0.5 * abs(mirrored.y));
    vec3 around = bounced + sky * (2.0 * PANE_LIGHT * day.direct * window * window * day_scale * openness);
    vec3 fresnel = mix(vec3(0.05 + 0.6 * glancing * glancing), cover.albedo, cover.metal);
    vec3 gleam = (around * fresnel + real.glints * lamp_scale * reality * (0.25 + fresnel)) * cover.gloss;
    return cover.albedo * light * (1.0 - 0.4 * cover.metal) + gleam;
}
