// Cascaded shadow maps: how much of the sun or moon reaches a point.
#include "common/filtering.glsl"
#include "generated/cascades.glsl"
#include "shading/pixel.glsl"

uniform sampler2DArrayShadow sun_shadows;

const float CASCADE_BLEND = 0.18;  // The share of a cascade over which it gives way to the next.
const float LIFT = 1.1;            // Normal offset in texels, for each texel of the filter's reach.
const float LIFT_BY_TILT = 2.0;    // How soon a sloping surface gets all of it.
const float TENT_REACH = 1.5;      // Texels.

float shadow_tap(vec3 at, float cascade, vec2 offset) {
    return texture(sun_shadows, vec4(at.xy + offset, cascade, at.z));
}

// `lit` and `normal` are along the light's axes.
float in_cascade(vec3 lit, vec3 normal, float distance, float cover, out float onward) {
    float radius = FIRST_RADIUS, layer = 0.0;
    vec3 eye = cascades.eye[0];
    [[unroll]] for (int next = 1; next < CASCADE_COUNT; next++) {
        bool is_beyond = distance > radius * cover;
        eye = mix(eye, cascades.eye[next], bvec3(is_beyond));
        layer += float(is_beyond);
        radius *= is_beyond ? CASCADE_RATIO : 1.0;
    }
    onward = saturate((distance / (radius * cover) - 1.0) / CASCADE_BLEND + 1.0);
    float texel = 1.0 / float(textureSize(sun_shadows, 0).x);
    lit += eye + normal * (2.0 * radius * texel * LIFT * (HIGH_QUALITY ? TENT_REACH : 1.0));
    vec3 at = vec3(0.5 + lit.xy * (vec2(0.5, -0.5) / radius), (radius - lit.z) / (radius + SHADOW_REACH));
    if (!HIGH_QUALITY) return shadow_tap(at, layer, vec2(0.0));
    // Four bilinear taps half a texel apart make a tent three texels wide. A still's samples draw them together.
    vec2 apart = vec2(0.5, -0.5) * (texel * lens.sample_width);
    return 0.25 * (shadow_tap(at, layer, apart.xx) + shadow_tap(at, layer, apart.xy)
                 + shadow_tap(at, layer, apart.yx) + shadow_tap(at, layer, apart.yy));
}

float sun_visibility(vec3 position, vec3 normal, float distance) {
    const float LAST_COVERED = FIRST_RADIUS * CASCADE_COVER * pow(CASCADE_RATIO, float(CASCADE_COUNT - 1u));
    mat3 axes = mat3(cascades.basis[0], cascades.basis[1], cascades.basis[2]);
    float onward = 0.0, lit = 0.0;
    // The casters' slope bias covers what is level, since the map's rows are. Any offset there shortens shadows.
    normal *= min(cascades.level_lift + LIFT_BY_TILT * dot(abs(normal.xz), vec2(1.0)), 1.0);
    if (HIGH_QUALITY) {
        // A loop, because lavapipe would look in the next cascade at every pixel for an `if` alone. The `if` in
        // it keeps lavapipe from overwriting the result of a lane that has left the loop.
        float share = 1.0, cover = CASCADE_COVER;
        [[dont_unroll]] do {
            [[dont_flatten]] if (share > 0.0) {
                lit = mix(lit, in_cascade(position * axes, normal * axes, distance, cover, onward), share);
            }
            share = cover == CASCADE_COVER ? onward : 0.0;
            cover = CASCADE_COVER * (1.0 - CASCADE_BLEND);
        } while (share > 0.0);
    } else {
        lit = in_cascade(position * axes, normal * axes, distance, CASCADE_COVER, onward);
    }
    return mix(lit, 1.0, saturate((distance / LAST_COVERED - 1.0) / CASCADE_BLEND + 1.0));
}
