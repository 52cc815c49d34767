// The clear sky, and the haze that fades distant things into it.
#include "common/filtering.glsl"
#include "common/frame.glsl"
#include "generated/horizon.glsl"

const float HAZE_DISTANCE = 10000.0;  // Metres of air at the ground that let through 1/e of the light.
const float CLEAR_NEARBY = 2500.0;    // Metres over which it builds up, so that the foreground keeps its contrast.
const float HAZE_HEIGHT = 1100.0;     // Metres up to where the air is 1/e as thick.
const float END_FADE = 0.7;           // Over this share of the way to the world's end all fades, however thin the air.
const vec2 GLOW_LOBES = vec2(0.25, 0.75);   // The broad and the narrow share of the glow about the sun,
const vec2 BAND_LOBES = vec2(0.3, 0.7);     // and of the pale band above the horizon.

float glow_share(vec3 direction) {
    float sunward = 0.5 + 0.5 * dot(direction, daylight.sun);
    sunward *= sunward;
    return sunward * (GLOW_LOBES.x + GLOW_LOBES.y * sunward * sunward);
}

vec3 horizon_colour(vec3 direction) {
    return mix(daylight.horizon, daylight.glow, glow_share(direction));
}

vec3 clear_sky(vec3 direction) {
    float lowness = 1.0 - saturate(direction.y);
    lowness *= lowness;
    // The glow hugs the horizon more closely than the pale band does.
    vec3 band = mix(daylight.horizon, daylight.glow, glow_share(direction) * lowness);
    return mix(daylight.zenith, band, lowness * (BAND_LOBES.x + BAND_LOBES.y * lowness * lowness));
}

// Within 0.002 of exp(-depth), in a third of the steps on lavapipe.
float let_through(float depth) {
    float share = 1.0 / (1.0 + depth * (1.0 / 8.0 + depth * (1.0 / 120.0)));
    share *= share;
    share *= share;
    return share * share;
}

// The share of light that arrives from this far away, having climbed or fallen by `rise`.
float clarity(float distance, float rise) {
    vec2 heights = max(vec2(lens.eye.y, lens.eye.y + rise), 0.0) / HAZE_HEIGHT;
    float low = min(heights.x, heights.y), span = abs(heights.x - heights.y);
    // Rational stand-ins for exp(-low) and (1 - exp(-span)) / span.
    float thinness = (1.0 + low * (1.0 + 0.7 * low)) * sqrt(1.0 + span * (0.7 + 0.8 * span));
    float end = WORLDS_END * clamp(lens.eye.y / END_HEIGHT, 1.0, MOST_END_GROWTH);
    return let_through(distance * distance / ((distance + CLEAR_NEARBY) * HAZE_DISTANCE * thinness))
         * saturate((1.0 - distance / end) / END_FADE);
}

// The dome texture holds the upper half of the sky in a disc, squeezed towards the zenith.
const float DOME_SQUEEZE = 2.0;
const float DOME_RADIUS = 0.499;

vec2 dome_uv(vec3 direction) {
    return 0.5 + DOME_RADIUS * direction.xz / (length(direction.xz) + DOME_SQUEEZE * max(direction.y, 0.0) + 1e-6);
}

vec3 dome_direction(vec2 uv) {
    vec2 disc = (uv - 0.5) / DOME_RADIUS;
    return normalize(vec3(disc.x, max(1.0 - length(disc), 0.0) / DOME_SQUEEZE, disc.y));
}
