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

float clouds(vec2 at, int octaves) {
    float sum = 0.0, weight = 0.5;
    [[unroll]] for (int octave = 0; octave < octaves; octave++) {
        sum += weight * (value_noise(at, 11u + octave) - 0.5);
        at = NEXT_OCTAVE * at;
        weight *= 0.53;
    }
    return 0.5 + sum;
}

void main() {
    vec3 direction = dome_direction(screen_uv);
    vec2 at = direction.xz / (direction.y + CURVATURE) * CLOUD_SCALE;
    float density = clouds(at, OCTAVES);
    float cover = smoothstep(COVER.x, COVER.y, density + OVERCAST_DENSITY * daylight.overcast)
                * smoothstep(0.01, 0.16, direction.y);

    // A cloud is lit where it thins towards the light, and on the top edge that faces the eye.
    vec2 towards = normalize(daylight.sun.xz + 1e-4) - 0.6 * direction.xz;
    float lit = saturate(0.62 + mix(5.0, 1.5, daylight.overcast) * (density - clouds(at + towards * SHADING_STEP, 3))
                       - 2.2 * (density - COVER.x));
    float sunward = saturate(dot(direction, daylight.key));
    float halo = 0.05 * pow(sunward, 8.0) + 0.22 * pow(sunward, 90.0);
    vec3 cloud = mix(daylight.cloud_shade, daylight.cloud_lit, lit * (0.8 + 0.2 * dot(direction, daylight.sun)));
    colour = vec4(mix(clear_sky(direction), cloud, cover * 0.94) + daylight.key_light * halo * saturate(direction.y * 12.0), 1.0 - cover);
}
