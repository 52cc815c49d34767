// Adds a car's headlights to the light of the street lamps.
#include "geometry/gbuffer.glsl"
#include "agents/beam.glsl"

layout(location = 0) in vec3 position;
layout(location = 1) flat in vec4 lamp_and_strength;
layout(location = 2) flat in vec3 axis;
layout(location = 3) in vec3 screen;
layout(location = 0) out vec4 lamplight;

layout(r32f) uniform readonly image2D distances;
layout(rgba32ui) uniform readonly uimage2D surfaces;

const vec3 LIGHT = vec3(1.0, 0.93, 0.76) * 1.5;
const float GRAZING = 0.75;  // Rough asphalt throws back this share of light that only skims it.
const float NUDGE = 0.25;    // At half size, a texel's middle is the corner of four pixels.
const float FARTHEST = 1e5;  // Metres. Stands for the sky.
const float NEAR_FADE = 2.0, TOP_FADE = 0.7, SKIMMING = 0.04;

void main() {
    vec2 size = vec2(imageSize(distances));
    ivec2 at = ivec2(clamp((0.5 + 0.5 * screen.xy / screen.z) * size + NUDGE, vec2(0.0), size - 1.0));
    vec3 offset = position * (min(imageLoad(distances, at).r, FARTHEST) / screen.z) - lamp_and_strength.xyz;
    float ahead = dot(offset, axis);
    float aside = (offset.z * axis.x - offset.x * axis.z) / (BEAM_ROOT + BEAM_SPREAD * abs(ahead));
    vec4 within = clamp(vec4(ahead / NEAR_FADE, 1.0 - ahead / BEAM_LENGTH, 1.0 - aside * aside,
                             (BEAM_TOP + ahead * axis.y - offset.y) / TOP_FADE), 0.0, 1.0);
    float slant = -dot(unpack_normal(imageLoad(surfaces, at)), normalize(offset + vec3(0.0, 1e-4, 0.0)));
    float light = within.x * within.y * within.y * within.z * within.z * within.w * lamp_and_strength.w;
    lamplight = vec4(LIGHT * (light * mix(GRAZING, 1.0, slant) * smoothstep(0.0, SKIMMING, slant)), 0.0);
}
