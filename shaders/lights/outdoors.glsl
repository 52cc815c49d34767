// The outdoor lighting that no cached map holds: real street lamps, and the shadows of moving instances.
#include "common/filtering.glsl"
#include "common/quads.glsl"
#include "generated/light_limits.glsl"
#include "shading/pixel.glsl"

layout(constant_id = 6) const bool STREET_LAMPS = false;
layout(constant_id = 7) const bool MOVING_SHADOWS = false;

layout(rgba16f) uniform readonly image2D street_light;
layout(rgba8) uniform readonly image2D shade_of_moving;

const float LAMP_HANDOVER = 18.0;  // The last metres of LAMP_DISTANCE and of LAMP_CEILING.

// On low it is at half size, computed for the last pixel of each 2 x 2.
vec4 street_light_here() {
    if (HIGH_QUALITY) return imageLoad(street_light, ivec2(gl_FragCoord.xy));
    QuadTap tap = quad_tap(vec2(0.5), vec2(-0.75), imageSize(street_light));
    return blend_quad(tap, imageLoad(street_light, tap.texel));
}

// Real lamps take the place of their pools as they come near, so that no light counts twice.
vec3 with_near_lamps(vec3 pools, float distance) {
    if (!STREET_LAMPS) return pools;
    float real_share = saturate(min(LAMP_DISTANCE - distance, LAMP_CEILING - lens.eye.y) / LAMP_HANDOVER);
    vec4 real = street_light_here();
    return mix(pools, real.rgb + pools * (1.0 - real.a), real_share);
}

float sun_past_moving() {
    return MOVING_SHADOWS ? 1.0 - imageLoad(shade_of_moving, ivec2(gl_FragCoord.xy)).r : 1.0;
}
