// Lays snow or a film of water over what is under the open sky, and a veil over the distance.
#include "common/material.glsl"
#include "shading/sun_shadow.glsl"
#include "shading/surroundings.glsl"
#include "sky/air.glsl"
#include "weather/shelter.glsl"

layout(constant_id = 1) const bool SNOW = false;
layout(push_constant) uniform Push { float strength; };
layout(location = 0) out vec4 colour;

const float STAND_OFF = 0.35;        // Metres off a surface, so that it does not shelter itself.
const float SNOW_ALBEDO = 0.86;
const float ROAD_SNOW = 0.62;        // Traffic leaves this share of it.
const vec2 SNOW_SLOPES = vec2(0.3, 0.65);  // Of the normal's y: where it starts to lie, and lies thick.
const vec3 PATCH_SIZES = vec3(0.07, 0.4, 2.6);  // Metres.
const vec2 DARKENING = vec2(0.18, 0.5);    // Of wet walls, and of wet ground.
const vec2 SHEEN = vec2(0.3, 0.8);         // Of wet ground, and of its puddles.
const float VEIL_DISTANCE = SNOW ? 1700.0 : 2500.0;  // Metres that let through 1/e, at full strength.
const float CLOUD_BASE = 700.0;            // Metres of falling weather over the eye.
const vec3 PATCH_WEIGHTS = vec3(0.4, 0.5, 0.7);
const vec2 PATCHINESS = vec2(0.5, 0.3);    // Of snow on roads, and elsewhere.
const vec2 PUDDLE_EDGE = vec2(-0.1, 0.35);
const float SNOW_BUILD_UP = 2.0, SNOW_MOTTLE = 0.1, SNOW_LAMPLIGHT = 0.6;
const float WATER_MIRROR = 0.04, PUDDLE_DARKENING = 0.4, WET_LAMPLIGHT = 0.15;

vec4 snow(vec3 light, float level, float patches, bool is_road) {
    float depth = min(SNOW_BUILD_UP * strength, 1.0) * smoothstep(SNOW_SLOPES.x, SNOW_SLOPES.y, level);
    float cover = saturate(depth * (is_road ? ROAD_SNOW + PATCHINESS.x * patches : 1.0 + PATCHINESS.y * patches));
    return vec4(light * SNOW_ALBEDO * (1.0 + SNOW_MOTTLE * patches), 1.0) * cover * cover;
}

vec4 water(vec3 mirrored, float level, float patches, float steepness) {
    float glancing = 1.0 - steepness, puddle = smoothstep(PUDDLE_EDGE.x, PUDDLE_EDGE.y, patches);
    float sheen = level * level * mix(SHEEN.x, SHEEN.y, puddle)
                * (WATER_MIRROR + glancing * glancing * glancing * glancing);
    return vec4(mirrored * sheen,
                mix(DARKENING.x, DARKENING.y, level) * (1.0 + PUDDLE_DARKENING * puddle * level)) * daylight.wet;
}

void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    float along_axis = distance_at(pixel);
    uvec4 words = words_at(pixel, along_axis);
    vec3 ray = ray_through(gl_FragCoord.xy), view = normalize(ray), position = ray * along_axis;
    vec3 normal = unpack_normal(words);
    uint pattern = pattern_of(words.w);
    float distance = length(position), height = position.y + lens.eye.y, level = saturate(normal.y);

    vec2 at = wrapped_ground(position.xz);
    float blur = along_axis * lens.footprint / sqrt(max(abs(view.y), 0.01));
    float patches = PATCH_WEIGHTS.x * mottle(at, PATCH_SIZES.x, blur, 1u)
                  + PATCH_WEIGHTS.y * mottle(at, PATCH_SIZES.y, blur, 2u)
                  + PATCH_WEIGHTS.z * mottle(at, PATCH_SIZES.z, blur, 3u);
    Overhead above = seen_from_above(position, normal, pattern);
    vec3 lamplight = above.pools * (lamp_reach(above_street(above, height), normal) * daylight.lamps);
    float sky = sky_visibility(above, height);
    vec4 settled;
    if (SNOW) {
        float sun = saturate(dot(normal, daylight.key)) * sun_visibility(position, normal, distance);
        vec3 ambient = (daylight.skylight + 0.5 * daylight.bounce) * sqrt(sky);
        vec3 light = ambient + daylight.key_light * sun + SNOW_LAMPLIGHT * lamplight;
        settled = snow(light, level, patches, pattern >= PATTERN_ASPHALT && pattern <= PATTERN_STREET);
    } else {
        bool soaks = pattern == PATTERN_GRASS || pattern == PATTERN_FIELDS || pattern == PATTERN_FOLIAGE;
        vec3 mirrored = daylight.horizon * sky * sky + WET_LAMPLIGHT * lamplight;
        settled = water(soaks ? vec3(0.0) : mirrored, level, patches, abs(view.y));
    }
    bool is_spared = is_sky(along_axis) || pattern == PATTERN_WATER;
    settled = is_spared ? vec4(0.0) : settled * exposure(position + normal * STAND_OFF);

    float veil = 1.0 - exp(-min(distance, CLOUD_BASE / max(abs(view.y), 1e-3)) * strength / VEIL_DISTANCE);
    colour = mix(settled, vec4(horizon_colour(view), 1.0), veil);
}
