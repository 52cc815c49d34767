// Adds bloom, rolls off the highlights as film does, and encodes for the screen. Alpha is the brightness.
// A thread takes the block of pixels that lies between the middles of four texels of bloom.
#include "common/hash.glsl"
#include "common/luminance.glsl"
#include "post/bright.glsl"
#include "post/sensor.glsl"
#include "post/threads.glsl"

layout(constant_id = 0) const bool HAS_UNSPREAD = false;
layout(constant_id = 2) const bool HAS_SENSOR = false;
layout(constant_id = 3) const bool OWN_VIGNETTING = false;  // The sensor's, in place of VIGNETTE.

layout(rgba16f) uniform readonly image2D picture;
layout(rgba16f) uniform readonly image2D spread;
layout(rgba8) uniform writeonly image2D screen;

const int SIDE = int(BLOOM_STRIDE);
const vec2 BLOOM = vec2(0.07, 0.85);  // By day and by night.
const float EXPOSURE = 0.80;
const float VIGNETTE = 0.35;
const float CROSSTALK = 0.04;  // Lets a very bright colour burn out to white.

// Krzysztof Narkowicz's fit to the ACES curve, with a gentler toe.
vec3 filmic(vec3 light) {
    return clamp(light * (2.51 * light + 0.075) / (light * (2.43 * light + 0.59) + 0.14), 0.0, 1.0);
}

// Within 0.6 steps of the sRGB curve, from one square root.
vec3 to_srgb(vec3 linear) {
    vec3 root = sqrt(linear);
    return max(root * (1.3579 + root * (0.2174 * root - 0.5413)) - 0.0320, min(12.92 * linear, 0.04));
}

vec4 developed(vec3 light, ivec2 pixel, vec2 off_centre) {
    light = mix(light, vec3(luminance(light)), CROSSTALK) * (EXPOSURE * (1.0 - VIGNETTE * dot(off_centre, off_centre)));
    vec3 colour = to_srgb(filmic(light)) + (random(hash_cell(pixel, 0u), 3) - 0.5) / 255.0;
    return vec4(colour, luminance(colour));
}

vec3 bloom_at(ivec2 texel) {
    return imageLoad(spread, clamp(texel, ivec2(0), imageSize(spread) - 1)).rgb;
}

void main() {
    ivec2 size = imageSize(picture), block = own_cell(imageSize(spread).x + 1);
    float strength = mix(BLOOM.x, BLOOM.y, development.glare * development.glare);
    float own_strength = strength * development.unspread;
    mat2x3 top = mat2x3(bloom_at(block - 1), bloom_at(block - ivec2(0, 1))) * strength;
    mat2x3 bottom = mat2x3(bloom_at(block - ivec2(1, 0)), bloom_at(block)) * strength;
    vec2 pixel_size = 1.0 / vec2(size);
    int row = 0;
    [[dont_unroll]] do {
        mat2x3 ends = top + (bottom - top) * ((float(row) + 0.5) / SIDE);
        [[unroll]] for (int column = 0; column < SIDE; column++) {
            ivec2 pixel = block * SIDE - SIDE / 2 + ivec2(column, row), within = clamp(pixel, ivec2(0), size - 1);
            vec3 light = imageLoad(picture, within).rgb;
            if (HAS_UNSPREAD) light += bright_part(light) * own_strength;
            light += max(ends[0] + (ends[1] - ends[0]) * ((column + 0.5) / SIDE), 0.0);
            if (HAS_SENSOR) light = sensed(light, pixel, vec2(size));
            vec4 colour = developed(light, pixel, OWN_VIGNETTING ? vec2(0.0) : (vec2(pixel) + 0.5) * pixel_size - 0.5);
            if (pixel == within) imageStore(screen, pixel, colour);
        }
    } while (++row < SIDE);
}
