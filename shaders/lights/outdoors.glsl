// What street.frag found for a pixel outdoors.
#include "common/filtering.glsl"
#include "generated/light_limits.glsl"
#include "shade/pixel.glsl"

layout(constant_id = 7) const bool NEAR_LIGHTS = false;

uniform sampler2D street_light;

const float LAMP_HANDOVER = 18.0;  // The last metres of LAMP_DISTANCE and of LAMP_CEILING.

// Real lamps take the place of their pools as they come near, so that no light counts twice.
void add_near_lights(float distance, inout vec3 lamplight, inout float sun) {
    if (!NEAR_LIGHTS) return;
    vec4 near = textureLod(street_light, gl_FragCoord.xy / lens.size, 0.0);
    float reality = saturate(min(LAMP_DISTANCE - distance, LAMP_CEILING - lens.eye.y) / LAMP_HANDOVER);
    lamplight = mix(lamplight, near.rgb, reality);
    sun *= 1.0 - near.a;
}
