// Paints the sky with a layer of clouds. Alpha is how much of the sun and stars shows through.
#include "sky/air.glsl"

layout(location = 0) in vec2 screen_uv;
layout(location = 0) out vec4 colour;

const int OCTAVES = 6;
const mat2 NEXT_OCTAVE = mat2(1.62, 1.24, -1.24, 1.62);  // About twice as fine, and turned.
const float CLOUD_SCALE = 1.9;
const float CURVATURE = 0.11;               // Bends the layer down to meet the horizon.
const vec2 COVER = vec2(0.545, 0.70);       // Noise values at which a cloud begins, and is solid.
const float OVERCAST_DENSITY = 0.5;
const float SHADING_STEP = 0.16;            // How far towards the light a cloud is probed for its own shadow.
const int SHADING_OCTAVES = 3;
const uint CLOUD_SEED = 11u;
const float OCTAVE_GAIN = 0.53, CLOUD_OPACITY = 0.94;
const vec2 LOWEST_CLOUDS = vec2(0.01, 0.16);  // Sines of the heights between which clouds fade in.
const float MEAN_LIGHT = 0.62, CORE_DARKNESS = 2.2, TOP_EDGE = 0.6;
const vec2 RELIEF = vec2(5.0, 1.5);         // How strongly a cloud's slope shows, in a clear and an overcast sky.
const vec2 SUNWARD_GAIN = vec2(0.8, 0.2);   // A cloud's light across from the sun, and the gain towards it.
const vec2 WIDE_HALO = vec2(0.05, 8.0), TIGHT_HALO = vec2(0.22, 90.0);  // Strength and sharpness.
const float HALO_RISE = 12.0;               // How quickly the halo comes in above the horizon.

float clouds(vec2 at, int octaves) {
    float sum = 0.0, weight = 0.5;
    [[unroll]] for (int octave = 0; octave < octaves; octave++) {
        sum += weight * (value_noise(at, CLOUD_SEED + octave) - 0.5);
        at = NEXT_OCTAVE * at;
        weight *= OCTAVE_GAIN;
    }
    return 0.5 + sum;
}

void main() {
    vec3 direction = dome_direction(screen_uv);
    vec2 at = direction.xz / (direction.y + CURVATURE) * CLOUD_SCALE;
    float density = clouds(at, OCTAVES);
    float cover = smoothstep(COVER.x, COVER.y, density + OVERCAST_DENSITY * daylight.overcast)
                * smoothstep(LOWEST_CLOUDS.x, LOWEST_CLOUDS.y, direction.y);

    // A cloud is lit where it thins towards the light, and on the top edge that faces the eye.
    vec2 towards = normalize(daylight.sun.xz + 1e-4) - TOP_EDGE * direction.xz;
    float lit = saturate(MEAN_LIGHT + mix(RELIEF.x, RELIEF.y, daylight.overcast)
                                    * (density - clouds(at + towards * SHADING_STEP, SHADING_OCTAVES))
                       - CORE_DARKNESS * (density - COVER.x));
    float sunward = saturate(dot(direction, daylight.key));
    float halo = WIDE_HALO.x * pow(sunward, WIDE_HALO.y) + TIGHT_HALO.x * pow(sunward, TIGHT_HALO.y);
    vec3 cloud = mix(daylight.cloud_shade, daylight.cloud_lit,
                     lit * (SUNWARD_GAIN.x + SUNWARD_GAIN.y * dot(direction, daylight.sun)));
    colour = vec4(mix(clear_sky(direction), cloud, cover * CLOUD_OPACITY)
                  + daylight.key_light * halo * saturate(direction.y * HALO_RISE), 1.0 - cover);
}
