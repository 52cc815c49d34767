// Adds a car's headlights to the light of the street lamps.
#include "generated/layouts.glsl"
#include "geometry/gbuffer.glsl"
#include "sim/beam.glsl"

layout(location = 0) in vec3 ray;
layout(location = 1) flat in vec4 lamp_and_strength;
layout(location = 2) flat in vec2 axis;
layout(location = 3) in vec2 pixel;
layout(location = 0) out vec4 lamplight;

uniform sampler2D depth;
uniform usampler2D surfaces;

const vec3 LIGHT = vec3(1.0, 0.93, 0.8) * 2.2;
const float GRAZING = 0.75;  // Rough asphalt throws back this share of light that only skims it.
const float NEAR_FADE = 2.0, TOP_FADE = 0.7;

void main() {
    ivec2 at = min(ivec2(pixel), textureSize(depth, 0) - 1);
    vec3 offset = ray * (NEAR / max(texelFetch(depth, at, 0).r, 1e-6)) - lamp_and_strength.xyz;
    float ahead = dot(offset.xz, axis), aside = (offset.z * axis.x - offset.x * axis.y) / (BEAM_ROOT + BEAM_SPREAD * abs(ahead));
    vec4 within = clamp(vec4(ahead / NEAR_FADE, 1.0 - ahead / BEAM_LENGTH, 1.0 - aside * aside,
                             (BEAM_TOP - offset.y) / TOP_FADE), 0.0, 1.0);
    float slant = -dot(unpack_normal(texelFetch(surfaces, at, 0)), normalize(offset + vec3(0.0, 1e-4, 0.0)));
    float light = within.x * within.y * within.y * within.z * within.z * within.w;
    lamplight = vec4(LIGHT * (lamp_and_strength.w * light * mix(GRAZING, 1.0, slant) * clamp(slant * 30.0, 0.0, 1.0)), 0.0);
}
