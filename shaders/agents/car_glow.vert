// The pair of lamps that a car turns towards the eye. As with street lamps, far ones dim and do not shrink.
// Every car has one triangle: culling so many would cost more than drawing them.
#include "generated/shading.glsl"
#include "agents/car_lamps.glsl"
#include "sky/air.glsl"
#include "generated/glows.glsl"

layout(push_constant) uniform Push { float until; };  // The distance by which they have faded out.

layout(location = 0) out vec2 from_middle;  // In radii.
layout(location = 1) flat out vec4 light_and_spread;

const vec3 HEAD_LIGHT = vec3(1.0, 0.86, 0.62) * 15.0, TAIL_LIGHT = vec3(1.0, 0.035, 0.015) * 11.0;
const float RADIUS = 0.24, HALF_GAUGE = 0.6;
const float FAR_BOOST = 0.38;
const float FROM_ABOVE = 0.6;                // What is left of a lamp that is not faced squarely.
const float SIDE_ON = 0.12;                  // The cosine below which the lamps of both ends fade out.
const vec2 HANDOVER = vec2(10.0, 70.0);      // Metres, for the standard lens. Nearer, the lamps of the mesh shine by themselves.
const float FADING = 0.75;                   // The share of `until` from which they fade.
const float STANDING_OFF = 1.0;              // Metres towards the eye, so that its own body never cuts it.

void main() {
    bool exists;
    Instance car = car_at(uint(gl_VertexIndex) / 3u, exists);
    vec2 corner = vec2(gl_VertexIndex % 3 == 1, gl_VertexIndex % 3 == 2) * 4.0 - 1.0;  // Covers -1 to 1.
    float facing = -dot(normalize(lamps_at(car, 0.0)), rotate(car.rotation, vec3(1.0, 0.0, 0.0)));
    vec3 position = lamps_at(car, facing > 0.0 ? 1.0 : -1.0);
    float distance = length(position);
    vec4 middle = views[0].clip_from_eye * vec4(position * (1.0 - STANDING_OFF / distance), 1.0);
    float pixels = 1.0 / (max(middle.w, NEAR) * lens.pixel), shown = max(RADIUS * pixels, SMALLEST_GLOW);
    float spread = HALF_GAUGE * abs(facing) * pixels / shown;
    float strength = daylight.lamps * smoothstep(HANDOVER.x, HANDOVER.y, distance * min(views[0].lod_scale, 1.0));
    strength *= mix(FROM_ABOVE, 1.0, facing * facing) * pow(RADIUS * pixels / shown, 2.0 * FAR_BOOST);
    strength *= smoothstep(0.0, SIDE_ON, abs(facing)) * clarity(distance, position.y);
    strength *= exists ? 1.0 - smoothstep(FADING * until, until, distance) : 0.0;
    light_and_spread = vec4((facing > 0.0 ? HEAD_LIGHT : TAIL_LIGHT) * strength, spread);
    from_middle = corner * vec2(1.0 + spread, 1.0);
    vec2 offset = from_middle * (strength > 0.0 ? shown : 0.0) * 2.0 / lens.size;
    gl_Position = middle + vec4(offset * middle.w, 0.0, 0.0);
}
