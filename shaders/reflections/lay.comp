// Blends the traced reflections over water and roads, rippled and stretched into upright streaks.
#include "common/filtering.glsl"
#include "shading/coarse_pixels.glsl"

uniform sampler2D traced;

const int TAPS = HIGH_QUALITY ? 5 : 2;
// Reflectance from above and at grazing angles, and the streaks' length as a share of the picture's height.
const vec3 WATER = vec3(0.42, 0.85, 0.012), NIGHT_ROAD = vec3(0.015, 0.24, 0.06);
const float WET_GLOSS = 2.6;              // A road in the rain, against one at night.
const vec2 RIPPLE_SIZE = vec2(7.0, 1.6);  // Metres.
const float RIPPLE_SWAY = 0.5;            // Metres.

// Premultiplied.
vec4 reflection_at(ivec2 pixel) {
    float distance = distance_at(pixel);
    uint pattern = FAMILY == SHADER_WATER ? PATTERN_WATER : pattern_of(imageLoad(surfaces, pixel).w);
    vec2 screen_uv = (vec2(pixel) + 0.5) / lens.size;
    vec3 ray = ray_through(vec2(pixel) + 0.5);
    bool is_road = pattern >= PATTERN_ASPHALT && pattern <= PATTERN_STREET;
    float road_gloss = float(is_road) * max(daylight.lamps, WET_GLOSS * daylight.wet);
    vec3 mirror = pattern == PATTERN_WATER ? WATER : NIGHT_ROAD * vec3(road_gloss, road_gloss, 1.0);
    float steepness = abs(normalize(ray).y), glancing = 1.0 - steepness, footprint = distance * lens.pixel;
    vec2 at = wrapped_ground(ray.xz * distance) + sin(lens.time * radians(45.0)) * RIPPLE_SWAY;
    float ripple = mottle(at / RIPPLE_SIZE, 1.0, footprint / (RIPPLE_SIZE.x * max(steepness, 0.02)), 3u);
    // Water bends its streaks. A road's grain only scatters them along their length.
    float sway = is_road ? 0.0 : 0.25 * ripple, jitter = is_road ? random(hash_cell(pixel, 0u), 3) - 0.5 : ripple;

    vec4 sum = vec4(0.0);
    [[unroll]] for (int tap = 0; tap < TAPS; tap++) {
        sum += texture(traced, screen_uv + vec2(sway, (tap + jitter + 0.5) / TAPS - 0.5) * mirror.z);
    }
    float share = mix(mirror.x, mirror.y, glancing * glancing * glancing * glancing);
    return sum * (share / TAPS);
}

void shade(CoarsePixel coarse) {
    [[dont_unroll]] do {
        ivec2 pixel = take_pixel(coarse);
        vec4 reflection = reflection_at(pixel);
        imageStore(picture, pixel, imageLoad(picture, pixel) * (1.0 - reflection.a) + reflection);
    } while (coarse.corners != 0u);
}
