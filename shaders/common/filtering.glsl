// Patterns averaged over a pixel, so that they fade with distance instead of shimmering.
// `blur` is always the pixel's width in the pattern's own units.
#include "common/hash.glsl"

const float NOISE_BLUR = 0.6;  // Noise has no edges to shimmer, so it is kept sharper than lines are.

float saturate(float value) {
    return clamp(value, 0.0, 1.0);
}

// The share of the pixel that lies beyond `edge`.
float beyond(float at, float edge, float blur) {
    return saturate((at - edge) / blur + 0.5);
}

// The share of the pixel that lies within `half_width` of zero.
float band(float at, float half_width, float blur) {
    return saturate(min(half_width + 0.5 * blur - abs(at), 2.0 * half_width) / blur);
}

// The share of the pixel covered by stripes of this width, centred on whole numbers.
float stripes(float at, float width, float blur) {
    float both = width + blur, nearest = 0.5 * both - abs(at - roundEven(at));
    // The nearest stripe's coverage, but no less than any pixel wider than the gap must have.
    float covered = min(max(nearest, max(both - 1.0, 0.0)), min(width, blur));
    // A box filter wider than the period aliases, so fade to the mean before that.
    return mix(covered / blur, width, saturate(blur * 2.5 - 1.25));
}

// 1 while features one unit wide can be made out, and 0 once they cannot.
float resolved(float blur) {
    return saturate(1.5 - 2.0 * blur);
}

// Noise about zero, at most a half either way, with features `size` wide.
float mottle(vec2 at, float size, float blur, uint seed) {
    return (value_noise(at / size, seed) - 0.5) * resolved(blur / size);
}
