// What is near the eye outdoors: real street lamps, and the shadows of things that move.
#include "common/quads.glsl"
#include "lights/near_sun.glsl"

layout(constant_id = 6) const bool STREET_LAMPS = false;  // street.frag has then found both.
layout(constant_id = 7) const bool MOVING_SHADOWS = false;

layout(rgba16f) uniform readonly image2D street_light;

const float LAMP_HANDOVER = 18.0;  // The last metres of LAMP_DISTANCE and of LAMP_CEILING.

// On low it was found for the last pixel of each two by two.
vec4 street_light_here() {
    if (HIGH_QUALITY) return imageLoad(street_light, ivec2(gl_FragCoord.xy));
    QuadTap tap = quad_tap(vec2(0.5), vec2(-0.75), imageSize(street_light));
    return blend_quad(tap, imageLoad(street_light, tap.texel));
}

// Real lamps take the place of their pools as they come near, so that no light counts twice.
void add_near_lights(vec3 position, vec3 normal, float distance, inout vec3 lamplight, inout float sun) {
    if (STREET_LAMPS) {
        vec4 near = street_light_here();
        float reality = saturate(min(LAMP_DISTANCE - distance, LAMP_CEILING - lens.eye.y) / LAMP_HANDOVER);
        lamplight = mix(lamplight, near.rgb, reality);
        sun *= 1.0 - near.a;
    } else if (MOVING_SHADOWS) {
        sun *= 1.0 - shade_of_moving(position, normal, distance);
    }
}
