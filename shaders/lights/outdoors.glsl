// The outdoor lighting that no cached map holds: real street lamps, and the shadows of moving instances.
#include "common/filtering.glsl"
#include "generated/light_limits.glsl"
#include "shading/pixel.glsl"

layout(constant_id = 6) const bool STREET_LAMPS = false;
layout(constant_id = 7) const bool MOVING_SHADOWS = false;

layout(rgba16f) uniform readonly image2D street_light;
uniform sampler2D shade_of_moving;

const float LAMP_HANDOVER = 18.0;  // The last metres of LAMP_DISTANCE and of LAMP_CEILING.

vec4 street_texel(ivec2 texel) {
    return imageLoad(street_light, clamp(texel, ivec2(0), imageSize(street_light) - 1));
}

// The 2 x 2 texels that light a quad. On low they are at half size, computed for the last pixel of each quad.
mat4 street_light_round(ivec2 quad) {
    ivec2 first = HIGH_QUALITY ? quad : (quad >> 1) - 1;
    return mat4(street_texel(first), street_texel(first + ivec2(1, 0)), street_texel(first + ivec2(0, 1)),
                street_texel(first + 1));
}

vec4 street_light_at(mat4 texels, ivec2 pixel) {
    vec2 onward = max(vec2(pixel & 1), HIGH_QUALITY ? 0.0 : 0.5), back = 1.0 - onward;
    return texels * (vec4(back.x, onward.x, back.x, onward.x) * vec4(back.yy, onward.yy));
}

// Real lamps take the place of their pools as they come near, so that no light counts twice.
vec3 with_near_lamps(vec3 pools, vec4 real, float distance) {
    if (!STREET_LAMPS) return pools;
    float real_share = saturate(min(LAMP_DISTANCE - distance, LAMP_CEILING - eye_in_street.y) / LAMP_HANDOVER);
    return mix(pools, real.rgb + pools * (1.0 - real.a), real_share);
}

// At each corner of a quad.
vec4 sun_past_moving(ivec2 quad) {
    return MOVING_SHADOWS ? 1.0 - textureGather(shade_of_moving, vec2(quad + 1) / lens.size).wzxy : vec4(1.0);
}
