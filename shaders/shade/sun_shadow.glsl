// How much of the sun or moon reaches a point.
#include "common/filtering.glsl"
#include "generated/cascades.glsl"
#include "shade/pixel.glsl"

uniform CascadesBlock { Cascades cascades; };
uniform sampler2DArrayShadow sun_shadows;

const float CASCADE_BLEND = 0.18;  // The share of a cascade over which it gives way to the next.
const float LIFT = 1.1;            // Texels along the normal, for each texel of the filter's reach.

float shadow_tap(vec3 at, float cascade, vec2 offset) {
    return texture(sun_shadows, vec4(at.xy + offset, cascade, at.z));
}

float in_cascade(int cascade, vec3 position, vec3 normal) {
    float radius = FIRST_RADIUS;
    vec3 eye = cascades.eye[0];
    [[unroll]] for (int next = 1; next < CASCADE_COUNT; next++) {
        if (cascade >= next) {
            radius *= CASCADE_RATIO;
            eye = cascades.eye[next];
        }
    }
    float texel = 1.0 / float(textureSize(sun_shadows, 0).x);
    position += normal * (2.0 * radius * texel * LIFT * (HIGH_QUALITY ? 1.5 : 1.0));
    vec3 lit = eye + vec3(dot(position, cascades.basis[0]), dot(position, cascades.basis[1]), dot(position, cascades.basis[2]));
    vec3 at = 0.5 + 0.5 * lit * vec3(vec2(1.0, -1.0) / radius, -1.0 / SHADOW_REACH);
    float layer = float(cascade);
    if (!HIGH_QUALITY) return shadow_tap(at, layer, vec2(0.0));
    // Four bilinear taps half a texel apart make a tent three texels wide.
    vec2 apart = vec2(0.5, -0.5) * texel;
    return 0.25 * (shadow_tap(at, layer, apart.xx) + shadow_tap(at, layer, apart.xy)
                 + shadow_tap(at, layer, apart.yx) + shadow_tap(at, layer, apart.yy));
}

float sun_visibility(vec3 position, vec3 normal) {
    float level = max(log2(length(position) / (FIRST_RADIUS * CASCADE_COVER)) / log2(CASCADE_RATIO) + 1.0, 0.0);
    float onward = saturate((fract(level) - 1.0) / CASCADE_BLEND + 1.0);
    int cascade = int(level), last = int(CASCADE_COUNT) - 1;
    float lit = in_cascade(min(cascade, last), position, normal);
    if (HIGH_QUALITY && onward > 0.0) lit = mix(lit, in_cascade(min(cascade + 1, last), position, normal), onward);
    return mix(lit, 1.0, saturate((level - float(CASCADE_COUNT)) / CASCADE_BLEND + 1.0));
}
