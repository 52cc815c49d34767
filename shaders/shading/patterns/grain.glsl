// The speckle of buildings that are smaller than a pixel.
#include "shading/surface.glsl"

const float BUILDING_WIDTH = 15.0;   // Metres: the finest grain.
const float GRAIN_PIXELS = 1.3;      // No grain is finer than this on screen.
const float GRAIN_FADE = 0.45;       // How quickly its contrast goes, for each doubling of its size.

// Three numbers from 0 to 1 that change from grain to grain, and whose mean is a half.
vec3 grain(Surface s) {
    float footprint = sqrt(length(s.across) * length(s.down));
    float level = log2(max(GRAIN_PIXELS * footprint / BUILDING_WIDTH, 1.0));
    vec2 at = s.world.xz / (BUILDING_WIDTH * exp2(floor(level)));
    uint fine = hash_cell(ivec2(floor(at)), uint(level)), coarse = hash_cell(ivec2(floor(0.5 * at)), uint(level) + 1u);
    vec3 both = mix(vec3(random(fine, 1), random(fine, 2), random(fine, 3)),
                    vec3(random(coarse, 1), random(coarse, 2), random(coarse, 3)), fract(level));
    return 0.5 + (both - 0.5) / (1.0 + GRAIN_FADE * level);
}

// Pushes a share towards 0 or 1 by a random `chance`, keeping its mean.
float scattered(float share, float chance) {
    return saturate(share + (chance - 0.5) * 4.0 * min(share, 1.0 - share));
}
