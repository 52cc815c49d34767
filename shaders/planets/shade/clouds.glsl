// One thin layer of cloud, just above the highest peaks, seen from above or below.
#include "planets/noise.glsl"
#include "planets/shade/air.glsl"

const uint CLOUD_KEY = 0x68E31DA4u;
const float LAST_CLOUD_OCTAVE = HIGH_QUALITY ? 16.0 : 12.0;
const float FINEST_CLOUD = HIGH_QUALITY ? 1.7 : 3.5;  // Pixels.
const float SWIRL = 0.016, FIRST_CLOUD_SHARE = 0.52, CLOUD_GAIN = 0.9, CLOUD_SOFTNESS = 0.7;
// Where the tour lands, the octaves that make overcast and clear skies give way to scattered cloud.
const float FAIR_RADIUS = 0.12, FAIR_CLOUDS = 0.42;
const int WEATHER_OCTAVES = 7;
const float CLOUD_FADE = 0.5;  // The layer thins to nothing within this share of its height from the eye.
const vec3 CLOUD_AT_NIGHT = vec3(0.014, 0.02, 0.036);

struct Cloud {
    vec3 light;
    float cover;
};

// Above zero inside a cloud. The first octave is the weather, whose curl drags the others into swirls.
float thickness_at(vec3 up, float last_octave) {
    vec3 from_site = (up - planet.site) * (1.0 / FAIR_RADIUS);
    float fair = 1.0 / (1.0 + dot(from_site, from_site));
    float sum = mix(air.clouds, min(air.clouds, FAIR_CLOUDS), fair) - 0.5, share = FIRST_CLOUD_SHARE;
    ivec3 skewed = skew(to_fixed(up));
    // Three octaves in every two steps: gaps in the series do not show in cloud.
    for (int step = 0, octave = 1; float(octave) < last_octave; octave += 1 + (step++ & 1)) {
        vec4 noise = simplex(skewed, octave, uint(relief.seed) + CLOUD_KEY + uint(octave));
        float kept = octave < WEATHER_OCTAVES ? 1.0 - fair : 1.0;
        sum += noise.w * share * kept * min(last_octave - float(octave), 1.0);
        share *= CLOUD_GAIN;
        if (step == 0) skewed += to_fixed(SWIRL * cross(up, noise.xyz));
    }
    return sum;
}

// `distance` is to the layer, and not above zero for a ray that does not meet it.
Cloud cloud_at(vec3 direction, float distance) {
    vec3 up = (eye_position() + direction * distance) / planet.cloud_radius;
    float facing = dot(up, direction), altitude = planet.cloud_radius - 1.0;
    bool is_met = distance > 0.0 && air.clouds > 0.0;
    float footprint = distance * camera.pixel * inversesqrt(abs(facing) + 0.01);
    float thickness = thickness_at(up, is_met ? min(-log2(footprint * FINEST_CLOUD), LAST_CLOUD_OCTAVE) : 0.0);
    float cover = smoothstep(0.0, CLOUD_SOFTNESS, thickness) * smoothstep(0.0, CLOUD_FADE * altitude, distance);

    float sun_height = dot(up, planet.sun);
    vec3 sun = sunlight_at(planet.cloud_radius, density_at(planet.cloud_radius), sun_height);
    float underside = facing > 0.0 ? 1.0 - 0.5 * smoothstep(0.2, 1.0, thickness) : 0.8 + 0.25 * min(thickness, 1.0);
    vec3 light = sun * (SUNLIGHT * 0.8 * (0.14 + 0.86 * max(sun_height, 0.0))) + CLOUD_AT_NIGHT;
    return Cloud(light * underside, is_met ? cover : 0.0);
}
