// Real glass, over the shaded room. It is clear up close, and becomes like the faked glass with distance.
#include "generated/windows.glsl"
#include "shading/lighting.glsl"
#include "shading/patterns/glass.glsl"

layout(location = 0) flat in uvec4 pane;
layout(location = 0) out vec4 colour;

const vec2 CLEAR_UNTIL = vec2(6.0, 34.0);   // Metres.
const float NEAR_MIRROR = 0.3;              // What is left of the reflection up close.
const float NEAR_PASSED = 0.88, FAR_PASSED_BY_DAY = 0.3;
const float BLIND_BY_NIGHT = 0.5;           // The share of a lit room that a blind keeps in.

Surface pane_surface() {
    vec2 facing = unpackSnorm2x16(pane.x);
    vec3 ray = ray_through(gl_FragCoord.xy), normal = vec3(facing.x, 0.0, facing.y);
    Surface s = surface_in_the_open(ray * (NEAR / gl_FragCoord.z), normalize(ray), normal, RECESS);
    s.pattern = pattern_of(pane.y);
    s.colour = colour_of(pane.y);
    s.look = look_of(pane.y);
    return s;
}

void main() {
    Surface s = pane_surface();
    float far = smoothstep(CLEAR_UNTIL.x, CLEAR_UNTIL.y, s.distance);
    float blind = far * far * beyond(s.position.y, uintBitsToFloat(pane.w), s.distance * lens.footprint);
    vec3 mirror = glass_mirror(s, has_flag(pane.y, FACADE_SHOPS)) * mix(NEAR_MIRROR, 1.0, far);
    vec3 normal = glass_normal(s.normal, pane.z, 1.0);
    Finish finish = Finish(blind_colour(s.pattern) * blind, normal, vec3(0.0), mirror, 1.0, GLASS_ROUGHNESS);
    float by_day = 1.0 - daylight.lamps;
    float passed = mix(NEAR_PASSED, FAR_PASSED_BY_DAY, far * by_day) * (1.0 - blind * mix(BLIND_BY_NIGHT, 1.0, by_day));
    colour = vec4(lit(s, finish), 1.0 - passed * s.haze.a);
}
