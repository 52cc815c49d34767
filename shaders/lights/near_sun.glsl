// The sun's near shadow maps: how much of it gets into rooms, past the floors round the eye and what moves.
#include "common/filtering.glsl"
#include "generated/cascades.glsl"
#include "generated/light_limits.glsl"
#include "shading/pixel.glsl"

layout(constant_id = 13) const float NEAR_SIZE = 2048.0;  // Of the still layer.
layout(constant_id = 14) const bool SUNLIT = true;         // On low, the moon does not shine in.

uniform sampler2DShadow still_shadows;
uniform sampler2DShadow moving_shadows;

const float NEAR_LIFT = 1.8;  // Texels along the normal.
const float NEAR_PENUMBRA = 0.6;  // Texels from the middle to each tap, along both axes.
const float NEAR_FADE = 4.0;  // The last metres of NEAR_DISTANCE.

vec3 in_near_layers(vec3 position, vec3 normal) {
    float texel = 2.0 * NEAR_RADIUS / NEAR_SIZE;
    mat3 axes = mat3(cascades.basis[0], cascades.basis[1], cascades.basis[2]);
    vec3 lit = (position + normal * (texel * NEAR_LIFT)) * axes + eye_in_near;
    return vec3(0.5 + lit.xy * (vec2(0.5, -0.5) / NEAR_RADIUS), (NEAR_RADIUS - lit.z) / (NEAR_RADIUS + SHADOW_REACH));
}

float near_layers_weight(float distance) {
    return saturate((NEAR_DISTANCE - distance) / NEAR_FADE);
}

float past_moving(vec3 at) {
    return textureLod(moving_shadows, at, 0.0);
}

// Unless it `matters`, the result will be multiplied by zero, so one tap is taken and not four.
float past_still(vec3 at, bool matters) {
    if (!HIGH_QUALITY) return textureLod(still_shadows, at, 0.0);
    vec2 aside = vec2(NEAR_PENUMBRA / NEAR_SIZE * lens.sample_width);
    float sum = 0.0;
    int left = matters ? 4 : 1;
    [[dont_unroll]] do {
        sum += textureLod(still_shadows, at + vec3(aside, 0.0), 0.0);
        aside = vec2(-aside.y, aside.x);
    } while (--left > 0);
    return 0.25 * sum;
}
