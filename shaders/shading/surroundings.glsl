// The sky and the lamplight that reach a point, from the overhead map and ambient occlusion.
#include "common/filtering.glsl"
#include "generated/overhead.glsl"
#include "shading/pixel.glsl"

uniform sampler2D overhead;
uniform sampler2D roof_heights;  // Its alpha alone.

const float CANYON_DEPTH = 19.0;  // Metres below the surrounding roofs at which the sky is half hidden.
const float CANYON_FLOOR = 0.42;  // What light bouncing between walls still brings.
const float LOOK_AHEAD = 3.0;     // Metres. A wall sees what lies before it, not the building behind.
const float MAP_COVER = 0.87;     // The nearest that the map's edge comes to the eye, in its radii.
const float LAMP_HEIGHT = 7.0;
const vec3 FAR_ROAD_LIGHT = vec3(0.22, 0.12, 0.05);  // The mean of a lit street, for beyond the map.
const float MAP_EDGE_SHARPNESS = 8.0;
const float SPILL_TILT = 0.6;     // The upward part of the normal from which a face catches no spill.
const float SPILL_SOFTNESS = 0.4, POOL_FADE = 1.5;
const vec2 POOL_SHARE = vec2(0.75, 0.25);  // Of a pool's light on a wall, and what facing up adds.

vec4 look_down(vec2 uv) {
    return LAMPS_OFF ? vec4(0.0, 0.0, 0.0, texture(roof_heights, uv).r) : texture(overhead, uv);
}

// Lamplight on the ground, and in alpha the height of the roofs around.
vec4 seen_from_above(vec3 position, vec3 normal, uint pattern) {
    vec2 in_radii = position.xz * (1.0 / OVERHEAD_RADIUS);
    vec2 uv = 0.5 + 0.5 * in_radii + (eye_in_map + normal.xz * LOOK_AHEAD) * (0.5 / OVERHEAD_RADIUS);
    float mapped = saturate((MAP_COVER - max(abs(in_radii.x), abs(in_radii.y))) * MAP_EDGE_SHARPNESS);
    bool is_road = pattern >= PATTERN_ASPHALT && pattern <= PATTERN_STREET;
    return mix(vec4(FAR_ROAD_LIGHT * float(is_road), 0.0), look_down(uv), mapped);
}

float sky_visibility(float roofs, float height) {
    return mix(CANYON_FLOOR, 1.0, CANYON_DEPTH / (CANYON_DEPTH + max(roofs - height, 0.0)));
}

// Above the lamps, only walls and undersides catch what spills upward.
float lamp_reach(float height, vec3 normal) {
    height *= 1.0 / LAMP_HEIGHT;
    float spill = saturate(SPILL_TILT - normal.y) / (SPILL_SOFTNESS + height * height);
    return mix(spill, POOL_SHARE.x + POOL_SHARE.y * normal.y, saturate(POOL_FADE - POOL_FADE * height));
}
