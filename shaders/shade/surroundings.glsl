// The sky and the lamplight that reach a point, from the overhead maps and ambient occlusion.
#include "common/filtering.glsl"
#include "generated/overhead.glsl"
#include "shade/pixel.glsl"

uniform sampler2D lamplight;
uniform sampler2D surrounding_heights;
uniform sampler2D occlusion;

const float CANYON_DEPTH = 38.0;     // Metres below the surrounding roofs at which the sky is half hidden.
const float CANYON_FLOOR = 0.30;     // What light bouncing between walls still brings.
const float LOOK_AHEAD = 9.0;        // Metres. A wall sees what lies before it, not the building behind.
const float LAMP_LOOK_AHEAD = 2.0;
const float LAMP_HEIGHT = 7.0;
const float FAR_ROAD_LIGHT = 0.22;   // The mean of a lit street, for where its pools cannot be told apart.
const vec2 SODIUM = vec2(1.0, 0.25);

vec2 map_uv(vec2 from_eye) {
    return 0.5 + (eye_in_map + from_eye) * (0.5 / OVERHEAD_RADIUS);
}

// 1 inside the overhead maps, fading before the nearest that their edge can come.
float mapped(vec2 from_eye) {
    return saturate((0.87 - max(abs(from_eye.x), abs(from_eye.y)) / OVERHEAD_RADIUS) * 8.0);
}

float sky_visibility(vec3 position, vec3 normal) {
    float roofs = textureLod(surrounding_heights, map_uv(position.xz + normal.xz * LOOK_AHEAD), 0.0).r;
    float sunk = max(roofs * mapped(position.xz) - max(position.y + lens.eye.y, 0.0), 0.0);
    return mix(CANYON_FLOOR, 1.0, CANYON_DEPTH / (CANYON_DEPTH + 2.0 * sunk));
}

// The half-size texel nearest in distance, of the four around.
float openness(float distance) {
    vec2 uv = (gl_FragCoord.xy + 0.25) * 0.5 / vec2(textureSize(occlusion, 0));
    vec4 weights = 1.0 / (abs(textureGather(occlusion, uv, 1) - log2(distance)) + 0.01);
    return dot(textureGather(occlusion, uv, 0), weights) / dot(weights, vec4(1.0));
}

// Red and blue.
vec2 street_lamps(vec3 position, vec3 normal, uint material) {
    vec2 light = textureLod(lamplight, map_uv(position.xz + normal.xz * LAMP_LOOK_AHEAD), 0.0).rg;
    bool is_road = material >= MATERIAL_ASPHALT && material <= MATERIAL_AVENUE;
    light = mix(SODIUM * (is_road ? FAR_ROAD_LIGHT : 0.0), light, mapped(position.xz));
    // Above the lamps, only walls and undersides catch what spills upward.
    float height = max(position.y + lens.eye.y, 0.0) / LAMP_HEIGHT;
    float below = saturate(1.5 - 1.5 * height);
    return light * mix(saturate(0.6 - normal.y) / (0.4 + height * height), 0.75 + 0.25 * normal.y, below);
}
