// The light that leaves a surface indoors: daylight from the panes, the sun, lamps, and what they bounce.
#include "generated/habits.glsl"
#include "lights/near_sun.glsl"
#include "lights/room_lamps.glsl"
#include "shading/patterns/interior.glsl"

layout(constant_id = 11) const float INTERIOR_RADIUS = 40.0;

// Exposure is set for the street, so daylight indoors is boosted and compressed by a square root, as an eye adapts.
const float PANE_LIGHT = 3.2, BOUNCED_DAYLIGHT = 0.85, SUN_BOUNCE = 0.17, SUN_LIGHT = 1.45;
const vec2 HALF_DAYLIGHT = vec2(0.62, 0.36);     // The roots at which direct and bounced light are half their most.
const float STREET_LIGHT = 0.75, SUNNY_SIDE = 0.35;
const vec3 PANE_FACING = vec3(0.38, 0.52, 0.3);  // For any surface, for facing the panes, and for facing up.
const float UNDER_CEILING = 0.1;       // Metres.
const float FROM_OTHER_FLOORS = 0.6;
const float SHELTER = 0.5;
const vec3 FRESNEL = vec3(0.05, 0.6, 0.25);      // Head on, more when glancing, and more for lamps.
const float BRIGHTEST_SUN_HIGHLIGHT = 20.0;      // Against a white surface in the same light.
const vec2 FLOOR_EDGE = vec2(-0.3, -0.05);       // How far down a reflection looks where it meets the floor.
const float METAL_DARKNESS = 0.4;
const float SKY_PALENESS = 0.42;       // Mixed with the street's light, the sky's is not so blue indoors.
const float BOUNCED_LAMPLIGHT = 0.155;
const vec3 MEAN_LAMPLIGHT = vec3(0.09, 0.16, 0.55);  // On a ceiling, a wall and a floor.
const float OUTSHONE = 11.0;           // How far daylight in a room dims its lamps.
const float FLOOR_TINT = 0.32;         // Of bounced light.
const float FROM_FLOOR = 0.45;         // How much more of it falls on a ceiling.
const vec2 CORNER = vec2(0.42, 0.9);   // How much darker a corner is, and over how many metres.
const vec2 LAMP_FADE = vec2(7.0, 4.5); // The last metres of LIGHT_DISTANCE and of LIGHT_GAP.
const float CAR_MIDDLE = 1.1;          // Metres above the floor at which all of a lift's car is shaded.
const vec2 CAR_LAMP = vec2(0.6, 0.42); // On its walls, and what facing up adds.
const float FITTING_GLOW = 2.8;
const vec2 SCREEN_GLOW = vec2(0.62, 0.2);  // Its own, and its share of the light that falls on it.
const vec2 SHARPNESS = vec2(4.0, 90.0);  // Of reflections: matt, and glossy.
// From the street a room dims to what the faked ones show, from this many metres to the interior radius.
const float STREET_FROM = 2.0;
const float DAYLIGHT_FROM_STREET = 0.12, GLOW_FROM_STREET = 1.9;

struct Daylit {
    vec3 towards;   // The panes.
    float direct, bounced;
};

// The scales of lamplight and of daylight, which go from 1 to the faked rooms' as the eye leaves the building.
struct Exposure {
    vec3 lamps;
    float sky;
};

// A surface with its light, from which `room_colour` finds the colour of each pixel close by.
struct LitSurface {
    vec3 diffuse, gleam;      // Before its pattern.
    vec3 sunlit, downlit;     // What the sun and a downlight add to `diffuse`, where they reach.
    vec3 position, facing;    // Along the world's axes. The rest are in the building's frame.
    vec2 axis, to_downlight;
    vec3 at, normal, blur;
    Texture laid;
    bool is_lift;
};

float stairs(Room room) {
    return float(room.shaft == STAIRWELL);
}

// All that shows of a lift's shaft is in its car, which has the light of its own lamp and no other.
bool is_lift(Room room) {
    return room.shaft == LIFT_SHAFT;
}

Daylit daylight_at(Place p) {
    vec2 towards = 2.0 * vec2(between_corners(p, p.cell.towards_x), between_corners(p, p.cell.towards_z)) - 1.0;
    vec2 roots = vec2(between_corners(p, p.cell.direct), between_corners(p, p.cell.bounced)) * sqrt(BRIGHTEST_DAYLIGHT);
    roots /= roots + HALF_DAYLIGHT;
    return Daylit(vec3(towards.x, 0.0, towards.y), roots.x, roots.y);
}

// Ambient occlusion by the room's own corners: the share of bounced light that is left.
float out_of_corners(Place p, Room room) {
    vec2 free = vec2(between_corners(p, p.cell.free_x), between_corners(p, p.cell.free_z)) * WIDEST_GAP;
    vec3 gaps = vec3(free.x, max(min(p.at.y, p.storey.height - p.at.y), stairs(room) * CORNER.y), free.y);
    vec3 near = 1.0 - clamp(gaps * (1.0 / CORNER.y), 0.0, 1.0);
    vec3 left = 1.0 - CORNER.x * near * near * (1.0 - p.normal * p.normal);
    return left.x * left.y * left.z;
}

// What the panes send to a surface that faces this way: sky from above, and the street from below.
vec3 pane_light(Place p, Room room, Daylit day, vec3 sky) {
    float facing = saturate(PANE_FACING.x + PANE_FACING.y * dot(p.normal, day.towards) + PANE_FACING.z * p.normal.y);
    // The higher a wall is, the less sky and the more street it sees.
    float high = mix(saturate(p.at.y / max(p.storey.height, 1.0)), 0.5, stairs(room)), skyward = 1.0 - high * high;
    return mix(daylight.bounce * STREET_LIGHT, sky, skyward) * (PANE_LIGHT * day.direct * facing);
}

// The share of the sun that would reach a point but for what stands still, which is looked up for each pixel.
float sunshine(Place p, vec3 position, vec3 normal) {
    if (!SUNLIT || FACES_DOWN) return 0.0;
    vec2 close = clamp((NEAR_GAP - eye_outside(p)) / GAP_FADE, 0.0, 1.0);
    float weight = near_layers_weight(length(position)) * close.x * close.y;
    // No ray from above the horizon gets there, but the map's bias would let one in.
    weight *= saturate((p.storey.height - p.at.y) / UNDER_CEILING - 1.0);
    weight *= saturate(dot(normal, daylight.key));
    return weight * past_moving(in_near_layers(position, normal) * float(weight > 0.0));
}

Exposure expose(Place p, Room room, Daylit day) {
    float near = 1.0 - saturate((length(eye_outside(p)) - STREET_FROM) / max(INTERIOR_RADIUS - STREET_FROM, 1.0));
    near *= near * near;
    vec4 glow = bytes_of(room.glow);
    vec3 faked = glow.rgb * (BRIGHTEST_GLOW * GLOW_FROM_STREET * (glow.a + daylight.lamps));
    float dimmed = 1.0 / (1.0 + OUTSHONE * day.bounced * luminance(daylight.skylight));
    vec3 lamps = mix(faked / max(colour_of(room.lamps), 0.1), vec3(dimmed), near);
    return Exposure(lamps, mix(DAYLIGHT_FROM_STREET, 1.0, near));
}

// What has come off the room's own floor and walls, and taken on some of the floor's colour.
vec3 bounced_light(Place p, Room room, Daylit day, Exposure scale, vec3 sky) {
    float sunny = saturate(SUNNY_SIDE + dot(unturn(p.axis, daylight.key), day.towards));
    vec3 light = (sky * BOUNCED_DAYLIGHT + daylight.key_light * (SUN_BOUNCE * sunny)) * (day.bounced * scale.sky);
    light += colour_of(room.lamps) * scale.lamps * BOUNCED_LAMPLIGHT;
    vec3 floor_colour = colour_of(room.floor_material);
    vec3 hue = floor_colour / max(luminance(floor_colour), 0.01);
    vec3 tint = mix(vec3(1.0), hue, FLOOR_TINT * (0.6 - 0.4 * p.normal.y));
    return light * tint * (out_of_corners(p, room) * (1.0 + FROM_FLOOR * saturate(-p.normal.y)));
}

// Real lamps give way to their mean with distance, or where they are not there yet.
Lamplight fade_lamps(Place p, Room room, vec3 position, Lamplight real) {
    float real_share = saturate((LIGHT_DISTANCE - length(position * vec3(1.0, HEIGHT_COUNTS, 1.0))) / LAMP_FADE.x);
    real_share *= saturate((LIGHT_GAP - eye_outside(p).x) / LAMP_FADE.y);
    // A stairwell also has the light of the floors above and below.
    real_share *= float(p.storey.light_count > 0) * (1.0 - FROM_OTHER_FLOORS * stairs(room));
    float mean = mix(MEAN_LAMPLIGHT.y, p.normal.y > 0.0 ? MEAN_LAMPLIGHT.z : MEAN_LAMPLIGHT.x, abs(p.normal.y));
    return Lamplight(mix(colour_of(room.lamps) * mean, real.diffuse, real_share), real.glints * real_share,
                     real.highlights * real_share, real.hidden * vec2(real_share, 1.0), real.downlight * real_share,
                     real.to_downlight);
}

vec3 self_lit(uint pattern, Room room, Exposure scale, vec3 light) {
    if (pattern == PATTERN_SCREEN) return light * SCREEN_GLOW.y + SCREEN_GLOW.x * scale.sky;
    bool shines = pattern == PATTERN_ROOM_LAMP && room.lamps != 0u;
    return light + (shines ? 0.5 * FITTING_GLOW : 0.0) * (scale.lamps + scale.sky);
}

// What lies in the mirror direction: the room's own light, and the panes.
vec3 mirrored_room(Place p, Daylit day, vec3 bounced, vec3 sky) {
    vec3 mirrored = reflect(p.view, p.normal);
    float window = saturate(dot(mirrored, day.towards) - 0.5 * abs(mirrored.y));
    return bounced + sky * (2.0 * PANE_LIGHT * day.direct * window * window);
}

// What a glossy pattern reflects of that, and of the lamps.
vec3 gleam(Place p, Covering cover, vec3 around, vec3 glints) {
    float glancing = 1.0 + min(dot(p.view, p.normal), 0.0);
    glancing *= glancing;
    vec3 fresnel = mix(vec3(FRESNEL.x + FRESNEL.y * glancing * glancing), cover.albedo, cover.metal);
    return (around * fresnel + glints * (FRESNEL.z + fresnel)) * cover.laid.gloss;
}

// `position` and `view` are along the world's axes, and `openness` is what ambient occlusion leaves.
LitSurface light_room(uvec4 words, vec3 position, vec3 view, float pixel_width, float openness) {
    vec3 normal = FACES_DOWN ? vec3(0.0, -1.0, 0.0) : unpack_normal(words);
    Place p = find_place(unpack_building_index(words), position, normal, view);
    Room room = room_at(p.storey.first_room + room_of(p.cell));
    vec3 blur = pixel_width * max(vec3(1.0), abs(p.view) * (1.0 - abs(p.normal)) / max(-dot(view, normal), 0.03));
    // A lift's car moves through patterns that depend on height, so it is shaded at one height.
    if (is_lift(room)) p.at.y = CAR_MIDDLE;
    Covering cover = covering(words.w, p.normal);

#ifdef TABLE
    MaterialSample own = unpack_sample(words);
    Response response = response_of(own, -view);
    aim_highlights(p, own, response);
#endif

    int count;
    float sharpness = mix(SHARPNESS.x, SHARPNESS.y, cover.laid.gloss * cover.laid.gloss);
    Lamplight lamps = fade_lamps(p, room, position, shine_lamps(p, sharpness, count));
    if (is_lift(room)) {
        lamps.diffuse = colour_of(room.lamps) * (dot(CAR_LAMP, vec2(1.0, p.normal.y)) * out_of_corners(p, room));
    }

    Daylit day = daylight_at(p);
    Exposure scale = expose(p, room, day);
    vec3 sky = mix(daylight.skylight, vec3(luminance(daylight.skylight + 0.3 * daylight.glow)), SKY_PALENESS);
    // What keeps the lamps off a point, such as a desk, keeps off much of the other light too.
    float open = openness * (1.0 - SHELTER * lamps.hidden.x / lamps.hidden.y);
    vec3 bounced = bounced_light(p, room, day, scale, sky) * open;
    vec3 sun = daylight.key_light * (SUN_LIGHT * sunshine(p, position, normal) * float(!is_lift(room)));
    vec3 lamp_scale = scale.lamps * (0.5 + 0.5 * openness);
    vec3 light = bounced + pane_light(p, room, day, sky) * (open * scale.sky) + lamps.diffuse * lamp_scale;
    vec3 around = mirrored_room(p, day, bounced, sky * (scale.sky * open));
    vec3 albedo = cover.albedo * (1.0 - METAL_DARKNESS * cover.metal);
    vec3 diffuse = albedo * self_lit(pattern_of(words.w), room, scale, light);
    vec3 gleaming = gleam(p, cover, around, lamps.glints * scale.lamps);
    vec3 sunlit = albedo * sun * (scale.sky * (pattern_of(words.w) == PATTERN_SCREEN ? SCREEN_GLOW.y : 1.0));
#ifdef TABLE
    bvec3 is_own = bvec3(pattern_of(words.w) == PATTERN_TABLE);
    float above_floor = smoothstep(FLOOR_EDGE.x, FLOOR_EDGE.y, reflect(view, normal).y);
    vec3 mirrored = mix(colour_of(room.floor_material) * light, 0.5 * (around + light), above_floor);
    vec3 from_room = from_around(own, response, light, bounced, mirrored) * own.occlusion;
    vec3 from_sun = response.diffuse + min(highlight(own, response, -view, daylight.key), BRIGHTEST_SUN_HIGHLIGHT);
    diffuse = mix(diffuse, from_room + own.emission * own.glow, is_own);
    gleaming = mix(gleaming, lamps.highlights * lamp_scale, is_own);
    sunlit = mix(sunlit, from_sun * sun * scale.sky, is_own);
#endif
    return LitSurface(SHOW_CLUSTERS ? heat(count) * (0.8 + 0.2 * normal.y) * openness : diffuse, gleaming, sunlit,
                      albedo * lamps.downlight * lamp_scale, position, normal,
                      p.axis, lamps.to_downlight, p.at, p.normal, blur, cover.laid, is_lift(room));
}

vec3 room_colour(LitSurface lit, vec3 position) {
    if (SHOW_CLUSTERS) return lit.diffuse;
    vec3 offset = unturn(lit.axis, position - lit.position), at = lit.at + offset;
    float widest = max(lit.blur.x, lit.blur.z);
    // A lift's car has upright grain.
    vec2 across = along_surface(lit.is_lift ? vec3(0.0, at.x + at.z, 0.0) : at, lit.normal);
    vec2 spread = lit.is_lift ? vec2(widest) : along_surface(lit.blur, lit.normal);
    vec2 pattern = tone_and_polish(lit.laid, across, spread + 1e-4);
    float disc = 1.0 - beyond(length(lit.to_downlight - offset.xz), DOWNLIGHT.x, widest);
    // Where the sun cannot count, every pixel looks up one place, which stays in the cache.
    bool matters = lit.sunlit.r > 0.0;
    vec3 in_layer = in_near_layers(position, lit.facing) * float(matters);
    float sun = SUNLIT && !FACES_DOWN ? past_still(in_layer, matters) : 0.0;
    return (lit.diffuse + lit.sunlit * sun + lit.downlit * disc) * pattern.x + lit.gleam * pattern.y;
}
