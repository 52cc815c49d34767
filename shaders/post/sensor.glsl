// What the camera does to linear light: exposure, the lens's falloff, and the sensor's noise.
#include "common/hash.glsl"
#include "generated/post.glsl"

layout(constant_id = 1) const bool NOISY = false;
layout(push_constant) uniform Push { Development development; };

// Normally distributed about zero, by the Box-Muller transform.
float gaussian(uint bits) {
    // Vulkan lets log() err by 2^-21 near 1, which is enough to change its sign.
    float radius = sqrt(abs(2.0 * log((float(bits >> 9) + 0.5) / float(1 << 23))));
    return radius * cos(float(derive(bits, 0u) >> 9) * (radians(360.0) / float(1 << 23)) - radians(180.0));
}

vec3 sensed(vec3 light, ivec2 pixel, vec2 size) {
    vec2 off_centre = 2.0 * vec2(pixel) + 1.0 - size;
    float secant_squared = 1.0 + development.falloff * dot(off_centre, off_centre) / dot(size, size);
    light *= development.gain / (secant_squared * secant_squared);  // The cosine-fourth law.
    if (!NOISY) return light;
    // Shot noise has a variance of the electrons themselves.
    uint bits = derive(derive(development.seed, uint(pixel.x)), uint(pixel.y));
    vec3 noise = vec3(gaussian(derive(bits, 1u)), gaussian(derive(bits, 2u)), gaussian(derive(bits, 3u)));
    vec3 variance = max(light, 0.0) * development.electrons + development.read_noise * development.read_noise;
    return max(light + noise * sqrt(variance) / development.electrons, 0.0);
}
