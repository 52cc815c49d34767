// Sunlight scattered once by gas and dust, which both thin by a factor of e in each SCALE_HEIGHT.
#include "planets/shade/body.glsl"

layout(constant_id = 0) const bool HIGH_QUALITY = true;

const int AIR_STEPS = HIGH_QUALITY ? 8 : 3;  // At most.
const float SHORTEST_STRIDE = 0.25 * sqrt(SCALE_HEIGHT);  // A short ray, through even air, needs few steps.
const float GRAZING = sqrt(1.5707963 / SCALE_HEIGHT);  // The air along a level ray, over that straight up.
const float RESCATTERING = 1.3;  // This and TWILIGHT stand in for light that is scattered more than once.
const vec3 TWILIGHT = vec3(0.07, 0.09, 0.2);
const vec3 OZONE = vec3(0.1, 0.22, 0.0);  // Taken from sunlight, as a share of the gas. It keeps dusk from going green.
const float DUST_FOCUS = 0.72;
const vec3 AIRGLOW = vec3(0.004, 0.009, 0.022);
const float LARGEST_EXPONENT = 20.0, ROUNDED_UP = 1.0001;

struct Haze {
    vec3 light;
    vec3 clearness;
};

float density_at(float radius) {
    return exp(min((1.0 - radius) * (1.0 / SCALE_HEIGHT), LARGEST_EXPONENT));
}

// The share of sunlight that reaches a point, by Christian Schüler's approximation to the Chapman function.
// A ray that would pass under the ground meets so much air that this is also the planet's shadow.
vec3 sunlight_at(float radius, float density, float sun_height) {
    float rising = density * GRAZING / ((GRAZING - 1.0) * abs(sun_height) + 1.0);
    float lowest = radius * sqrt(max(1.0 - sun_height * sun_height, 0.0));
    float column = sun_height >= 0.0 ? rising : 2.0 * GRAZING * density_at(lowest) - rising;
    return exp(-(air.gas * (1.0 + OZONE) + air.dust) * column);
}

float twilight(float sun_height) {
    float risen = clamp(sun_height * 3.0 + 0.85, 0.0, 1.0);
    return risen * risen;
}

// For each unit of light that the air takes from a ray, what it sends to the eye.
vec3 scattering(vec3 direction) {
    float towards = dot(direction, planet.sun);
    float spread = 1.0 + DUST_FOCUS * (DUST_FOCUS - 2.0 * towards);
    float by_dust = 0.25 * (1.0 - DUST_FOCUS * DUST_FOCUS) / (spread * sqrt(spread));
    vec3 scattered = air.gas * (RESCATTERING * 0.1875 * (1.0 + towards * towards)) + air.dust * (by_dust + 0.1);
    return SUNLIGHT * scattered / max(air.gas + air.dust, 1e-6);
}

// Along a ray as far as `end`. Steps are shortest about its lowest point, where the air is thickest.
Haze haze_along(vec3 direction, float end) {
    vec2 span = clamp(sphere_span(direction, AIR_TOP), 0.0, end);
    float lowest = clamp(-dot(eye_position(), direction), span.x, span.y);
    float root = -sqrt(lowest - span.x), last = sqrt(span.y - lowest);
    float stride = max((last - root) * (ROUNDED_UP / float(AIR_STEPS)), SHORTEST_STRIDE);
    vec3 bottom = eye_position() + direction * lowest, lit = vec3(0.0), clearness = vec3(1.0);
    do {
        float from = root * abs(root);
        root = min(root + stride, last);
        float to = root * abs(root);
        vec3 point = bottom + direction * (0.5 * (from + to));
        float radius = max(length(point), 1.0), density = density_at(radius);
        vec3 left = clearness * exp((air.gas + air.dust) * (density * (from - to) * (1.0 / SCALE_HEIGHT)));
        float sun_height = dot(point, planet.sun) / radius;
        lit += (clearness - left) * (sunlight_at(radius, density, sun_height) + TWILIGHT * twilight(sun_height));
        clearness = left;
    } while (root < last);
    return Haze(lit * scattering(direction) + AIRGLOW * (1.0 - clearness), clearness);
}
