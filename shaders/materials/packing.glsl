// A MaterialSample in the G-buffer. It takes the places of uv and of the seed, from the low bits up:
//   x: row (16), metallic (6)    y: emission (7, 8, 7)    z: roughness (7), occlusion (5)    w: sRGB colour
#include "common/material_table.glsl"
#include "geometry/gbuffer.glsl"
#include "materials/brdf.glsl"

const uint ROW_BITS = 16u;
const ivec3 FACTOR_STEPS = ivec3(63, 127, 31), FACTOR_SHIFTS = ivec3(ROW_BITS, SEED_SHIFT, SEED_SHIFT + 7u);
const ivec3 EMISSION_STEPS = ivec3(127, 255, 127), EMISSION_SHIFTS = ivec3(0, 7, 15);

ivec3 quantised(vec3 shares, ivec3 steps, ivec3 shifts) {
    return ivec3(clamp(shares, 0.0, 1.0) * vec3(steps) + 0.5) << shifts;
}

uvec4 pack_sample(uvec4 face, MaterialSample m, vec3 srgb) {
    ivec3 factors = quantised(vec3(m.metallic, m.roughness, m.occlusion), FACTOR_STEPS, FACTOR_SHIFTS);
    ivec3 emission = quantised(sqrt(m.emission), EMISSION_STEPS, EMISSION_SHIFTS);
    ivec3 colour = quantised(srgb, ivec3(255), ivec3(16, 8, 0));
    return pack_pixel(uvec4(face.xy, 0u, face.w >> PATTERN_SHIFT << PATTERN_SHIFT), vec2(0.0), m.normal)
         | uvec4(face.w & (1u << ROW_BITS) - 1u | factors.x, emission.x | emission.y | emission.z,
                 factors.y | factors.z, colour.x | colour.y | colour.z);
}

// For a pixel of any other pattern the result means nothing, but is finite.
MaterialSample unpack_sample(uvec4 words) {
    Material row = material_at((words.x & (1u << ROW_BITS) - 1u) * uint(pattern_of(words.w) == PATTERN_TABLE));
    vec3 factors = vec3(ivec3(words.xzz >> FACTOR_SHIFTS) & FACTOR_STEPS) / vec3(FACTOR_STEPS);
    vec3 emission = vec3(ivec3(words.yyy >> EMISSION_SHIFTS) & EMISSION_STEPS) / vec3(EMISSION_STEPS);
    return MaterialSample(colour_of(words.w), unpack_normal(words), emission * emission, row.emission, factors.x,
                          factors.y, factors.z, row.clear_coat, row.clear_coat_roughness, row.translucency);
}
