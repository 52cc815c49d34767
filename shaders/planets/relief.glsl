// The height of world/planets/relief.py, and its exact slope, from one pass over the octaves.
// Whoever includes this declares `Relief` first.
#include "planets/noise.glsl"

struct Ground {
    float height;    // In units of `relief.height`.
    vec3 slope;      // Along the sphere, in radii for each radius.
    float ridges;    // 0 in the valleys and about 1 on the crests.
    vec2 climate;    // Two more fractal noises about zero, at no cost: sums of the gradients' components.
    vec3 grain;      // The same from the finest octaves alone.
};

const float CLIMATE_GAIN = 0.78, GRAIN_MEMORY = 0.8;
const float SLOPE_TO_VALUE = 0.3;  // Makes a component of the noise's gradient about as large as its value.

vec4 product(vec4 a, vec4 b) {
    return vec4(a.xyz * b.w + b.xyz * a.w, a.w * b.w);
}

vec4 constant(float value) {
    return vec4(0.0, 0.0, 0.0, value);
}

float share_of(float fineness) {
    return fineness / (1.0 + fineness * fineness);
}

// Where mountains may stand: winding belts, inland.
vec4 mountain_belts(Relief relief, ivec3 skewed, vec4 land) {
    vec4 line = simplex(skewed, int(BELT_OCTAVE), uint(relief.seed) + BELT_KEY);
    line.xyz *= float(1u << BELT_OCTAVE);
    line += BELT_WANDER * (land - constant(relief.land));
    float belt = 1.0 / (1.0 + BELT_NARROWNESS * line.w * line.w);
    float rise = clamp(land.w * (0.5 / SHORE_WIDTH) + 0.5, 0.0, 1.0);
    vec4 inland = vec4(land.xyz * (3.0 / SHORE_WIDTH * rise * (1.0 - rise)), rise * rise * (3.0 - 2.0 * rise));
    return product(inland, vec4(line.xyz * (-2.0 * BELT_NARROWNESS * line.w * belt * belt), belt));
}

// One flat loop over octaves and layers, since lavapipe runs a body once even on a planet with no craters.
vec4 craters(Relief relief, ivec3 point, float octaves) {
    vec4 sum = vec4(0.0);
    float fineness = pow(RIDGE_FALL, -relief.ranges);
    int octave = 0, layer = 0;
    while (float(octave) < octaves) {
        vec4 pit = crater(point, octave, uint(relief.seed) + uint(octave) * OCTAVE_KEY, layer);
        sum += vec4(pit.xyz * float(1 << octave), pit.w) * (share_of(fineness) * min(octaves - float(octave), 1.0));
        if (++layer == int(CRATER_LAYERS)) {
            layer = 0;
            octave++;
            fineness *= RIDGE_FALL;
        }
    }
    return sum * relief.craters;
}

// A fraction of an octave fades the last one in.
Ground ground_at(Relief relief, ivec3 point, float octaves) {
    ivec3 skewed = skew(point);
    vec4 land = constant(relief.land), ridges = constant(0.5);
    vec2 climate = vec2(0.0);
    vec3 grain = vec3(0.0);
    float fineness = pow(RIDGE_FALL, -relief.ranges), frequency = 1.0, land_share = 1.0, climate_share = 1.0;
    uint seed = uint(relief.seed);
    for (int octave = 0; float(octave) < octaves; octave++) {
        float fade = min(octaves - float(octave), 1.0), share = share_of(fineness) * fade;
        vec4 noise = simplex(skewed, octave, seed);
        float squared = noise.w * noise.w + RIDGE_ROUNDING, inverse = inversesqrt(squared);
        land += vec4(noise.xyz * (frequency * land_share * fade), noise.w * land_share * fade);
        ridges += vec4(noise.xyz * (-share * frequency * noise.w * inverse), share * (RIDGE_MEAN - squared * inverse));
        climate += noise.xz * (climate_share * fade);
        grain += (noise.xyz - grain * (1.0 - GRAIN_MEMORY)) * fade;
        fineness *= RIDGE_FALL;
        frequency *= 2.0;
        land_share *= LAND_GAIN;
        climate_share *= CLIMATE_GAIN;
        seed += OCTAVE_KEY;
    }
    ridges.w = max(ridges.w, 0.0);
    vec4 peaks = PEAK_HEIGHT * product(product(ridges, ridges), ridges) - constant(VALLEY_DEPTH);
    vec4 total = LAND_HEIGHT * land + relief.mountains * product(mountain_belts(relief, skewed, land), peaks);
    total += craters(relief, point, relief.craters > 0.0 ? octaves : 0.0);

    float height = clamp(total.w, DEEPEST, HIGHEST);
    vec3 up = vec3(point) * (1.0 / FIXED_ONE);
    vec3 slope = (total.xyz - up * dot(total.xyz, up)) * (height == total.w ? relief.height : 0.0);
    return Ground(height, slope, ridges.w, climate * SLOPE_TO_VALUE, grain * SLOPE_TO_VALUE);
}

vec3 normal_of(Relief relief, Ground ground, vec3 up) {
    return normalize(up * (1.0 + ground.height * relief.height) - ground.slope);
}
