// Screen-space ambient occlusion at half size: how far a spiral of nearby pixels rises above this one's plane.
#include "common/filtering.glsl"
#include "shading/pixel.glsl"

layout(location = 0) out vec2 openness_and_distance;

const int TAPS = 10;
const float GOLDEN_ANGLE = 2.39996;
const vec2 RADIUS = vec2(0.55, 0.028);  // Metres, and more for each metre of distance.
const float MOST_PIXELS = 0.09;         // Of the picture's height.
const float FLAT_ENOUGH = 0.1;          // The sine below which a rise does not count.
const float STRENGTH = 2.3;
const float NEAREST_TAP = 1.5;          // Pixels.
const vec2 FALLOFF = vec2(1.3, 0.3);    // A tap counts fully within the radius, and not at all from twice that.

void main() {
    ivec2 last = imageSize(distances) - 1, here = ivec2(gl_FragCoord.xy), pixel = here * 2;
    float distance = distance_at(pixel);
    vec3 position = ray_through(vec2(pixel) + 0.5) * distance;
    vec3 normal = is_sky(distance) ? vec3(0.0) : unpack_normal(words_at(pixel, distance));
    float radius = RADIUS.x + RADIUS.y * distance;
    float pixels = min(radius / (distance * lens.pixel), MOST_PIXELS * lens.size.y);

    // Each of 4 x 4 neighbours turns the spiral differently, and the blur then averages exactly those.
    float turn = float((here.x & 3) * 4 + (here.y & 3)) + sample_offset.x;
    vec2 start = vec2(cos(turn * GOLDEN_ANGLE), sin(turn * GOLDEN_ANGLE));
    float hidden = 0.0;
    [[unroll]] for (int tap = 0; tap < TAPS; tap++) {
        vec2 arm = vec2(cos(tap * GOLDEN_ANGLE), sin(tap * GOLDEN_ANGLE));
        vec2 offset = (start * arm.x + vec2(-start.y, start.x) * arm.y)
                    * (NEAREST_TAP + pixels * (tap + turn / 16.0) / TAPS);
        ivec2 other = clamp(pixel + ivec2(offset), ivec2(0), last);
        vec3 towards = (ray_through(vec2(other) + 0.5) * distance_at(other) - position) / radius;
        float apart = dot(towards, towards) + 1e-4;
        hidden += saturate(dot(towards, normal) * inversesqrt(apart) - FLAT_ENOUGH)
             * saturate(FALLOFF.x - FALLOFF.y * apart);
    }
    openness_and_distance = vec2(saturate(1.0 - hidden * STRENGTH / TAPS), log2(distance));
}
