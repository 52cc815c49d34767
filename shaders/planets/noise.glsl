// Simplex noise and craters, with their gradients, over directions in fixed point.
// A value with its gradient is a vec4: the gradient in xyz, and the value in w.
#include "generated/relief.glsl"

const float FIXED_ONE = float(1u << DIRECTION_BITS);

ivec3 to_fixed(vec3 direction) {
    return ivec3(direction * FIXED_ONE);
}

// Skews a point on to the simplex lattice. That is linear, so once serves every octave.
ivec3 skew(ivec3 point) {
    return point + (point.x + point.y + point.z) / 3;
}

// The cell's key, and the place in it. Shifts and masks lose nothing, however fine the octave.
uint find_cell(ivec3 point, int octave, vec3 cell_shift, uint seed, out vec3 within) {
    int bits = int(DIRECTION_BITS) - octave;
    float size = intBitsToFloat(floatBitsToInt(1.0) + (bits << 23));
    point += ivec3(cell_shift * size);
    within = vec3(point & (1 << bits) - 1) * intBitsToFloat(floatBitsToInt(1.0) - (bits << 23));
    uvec3 keys = uvec3(point >> bits) * CELL_KEYS;
    return keys.x + keys.y + keys.z + seed;
}

const float INT_RANGE = 2147483648.0;

// Each component is within INT_RANGE of zero.
vec3 random_vector(uint key) {
    return vec3(ivec3((key ^ key >> 15) * AXIS_KEYS));
}

vec4 corner_share(vec3 offset, uint key) {
    vec3 gradient = random_vector(key);
    float falloff = max(0.5 - dot(offset, offset), 0.0), cubed = falloff * falloff * falloff;
    float along = dot(gradient, offset), fourth = cubed * falloff;
    return vec4(fourth * gradient - (8.0 * cubed * along) * offset, fourth * along);
}

uint key_of(bvec3 corner) {
    uvec3 keys = mix(uvec3(0u), CELL_KEYS, corner);
    return keys.x + keys.y + keys.z;
}

// Simplex noise from about -1 to 1. The gradient is in lattice cells, not radii.
vec4 simplex(ivec3 skewed, int octave, uint seed) {
    vec3 within;
    uint key = find_cell(skewed, octave, CELL_SHIFT, seed, within);
    bool xy = within.x >= within.y, yz = within.y >= within.z, xz = within.x >= within.z;
    bvec3 first = bvec3(xy && xz, !xy && yz, !xz && !yz), second = bvec3(xy || xz, !xy || yz, !xz || !yz);
    vec3 offset = within - (within.x + within.y + within.z) * (1.0 / 6.0);
    vec4 sum = corner_share(offset, key)
             + corner_share(offset + mix(vec3(1.0 / 6.0), vec3(-5.0 / 6.0), first), key + key_of(first))
             + corner_share(offset + mix(vec3(1.0 / 3.0), vec3(-2.0 / 3.0), second), key + key_of(second))
             + corner_share(offset - 0.5, key + key_of(bvec3(true)));
    return sum * (NOISE_SCALE / INT_RANGE);
}

// A bowl and its apron, where the surface cuts the one ball that a cubic cell holds.
vec4 crater(ivec3 point, int octave, uint seed, int layer) {
    vec3 within;
    uint key = find_cell(point, octave, CELL_SHIFT * float(layer + 1), seed + uint(layer + 1), within);
    vec3 chance = random_vector(key) * (1.0 / INT_RANGE);
    float radius = mix(CRATER_RADII.x, CRATER_RADII.y, abs(mod(chance.x + chance.y + chance.z, 2.0) - 1.0));
    vec3 offset = (within - 0.5 - chance * (0.5 - CRATER_REACH * radius)) * (1.0 / radius);
    const float APRON_WIDTH = CRATER_REACH * CRATER_REACH - 1.0;
    float squared = dot(offset, offset), inside = max(1.0 + (1.0 - squared) * (1.0 / APRON_WIDTH), 0.0);
    float bowl = squared - 1.0 + CRATER_RIM, apron = CRATER_RIM * inside * inside;
    float lead = clamp((apron - bowl) * (1.0 / CRATER_ROUNDING), -1.0, 1.0), overlap = 1.0 - abs(lead);
    float slope = mix(inside * (-2.0 * CRATER_RIM / APRON_WIDTH), 1.0, 0.5 + 0.5 * lead);
    return vec4(2.0 * slope * offset, radius * (min(bowl, apron) - overlap * overlap * (CRATER_ROUNDING / 4.0)));
}

// normalize(anchor + offset) - anchor, without subtracting near-equal numbers, so a small offset stays exact.
// `excess` is the anchor's squared length, less 1.
vec3 along_sphere(vec3 anchor, float excess, vec3 offset) {
    float growth = excess + dot(offset, 2.0 * anchor + offset), reach = sqrt(1.0 + growth);
    return (offset - anchor * (growth / (1.0 + reach))) / reach;
}
