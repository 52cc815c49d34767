// The sky and the lamplight that reach a point, from the overhead map and ambient occlusion.
#include "common/filtering.glsl"
#include "generated/overhead.glsl"
#include "shading/pixel.glsl"

uniform sampler2D overhead;
uniform sampler2D roof_heights;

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
const float DOWNHILL = 0.4;       // A pool reaches farther below its lamp's foot than above it, as on a slope.
const float FAINTEST_POOL = 1e-3;

// What the overhead map holds at a point. Heights count from the world's level.
struct Overhead {
    vec3 pools;   // Lamplight on the ground.
    float foot;   // The height of the ground that those lamps stand on,
    float roofs;  // and of the roofs around.
};

// Lamplight, and in alpha the roofs' height or, on uneven ground, the lamps' feet weighted by their red light.
vec4 look_down(vec2 uv) {
    return LAMPS_OFF ? vec4(0.0, 0.0, 0.0, UNEVEN ? 0.0 : texture(roof_heights, uv).r) : texture(overhead, uv);
}

Overhead seen_from_above(vec3 position, vec3 normal, uint pattern) {
    vec2 in_radii = position.xz * (1.0 / OVERHEAD_RADIUS);
    vec2 uv = 0.5 + 0.5 * in_radii + (eye_in_map + normal.xz * LOOK_AHEAD) * (0.5 / OVERHEAD_RADIUS);
    float mapped = saturate((MAP_COVER - max(abs(in_radii.x), abs(in_radii.y))) * MAP_EDGE_SHARPNESS);
    bool is_road = pattern >= PATTERN_ASPHALT && pattern <= PATTERN_STREET;
    vec4 seen = look_down(uv), faded = mix(vec4(FAR_ROAD_LIGHT * float(is_road), 0.0), seen, mapped);
    if (!UNEVEN) return Overhead(faded.rgb, 0.0, faded.a);
    float own = position.y + lens.eye.y;  // Past the map, or far from any lamp, all counts as on the ground.
    float foot = seen.r > FAINTEST_POOL ? seen.a / seen.r : own;
    return Overhead(faded.rgb, mix(own, foot, mapped), mix(own, texture(roof_heights, uv).r, mapped));
}

float sky_visibility(Overhead above, float height) {
    float depth = above.roofs - (UNEVEN ? height : max(height, 0.0));
    return mix(CANYON_FLOOR, 1.0, CANYON_DEPTH / (CANYON_DEPTH + max(depth, 0.0)));
}

// Metres above the ground that the lamps light.
float above_street(Overhead above, float height) {
    return max(height - above.foot, UNEVEN ? (above.foot - height) * DOWNHILL : 0.0);
}

// Above the lamps, only walls and undersides catch what spills upward.
float lamp_reach(float height, vec3 normal) {
    height *= 1.0 / LAMP_HEIGHT;
    float spill = saturate(SPILL_TILT - normal.y) / (SPILL_SOFTNESS + height * height);
    return mix(spill, POOL_SHARE.x + POOL_SHARE.y * normal.y, saturate(POOL_FADE - POOL_FADE * height));
}
