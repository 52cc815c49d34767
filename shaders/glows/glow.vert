// Turns the quad to face the eye. A far light keeps its size on screen and dims instead, so it never flickers.
#include "generated/shading.glsl"
#include "generated/signals.glsl"
#include "geometry/placement.glsl"
#include "sky/air.glsl"
#include "generated/glows.glsl"

layout(location = 0) out vec2 from_middle;
layout(location = 1) flat out vec3 light;

const float BRIGHTNESS = 14.0;
const float FAR_BOOST = 0.62;       // Below 1: dimming by area alone would lose a lamp long before an eye does.
const vec2 LAMP_HANDOVER = vec2(15.0, 110.0);  // Metres. Nearer, a lamp's own head is large enough to shine.
const float BEACON_PERIOD = 2.4;    // Seconds.
const float BY_DAY = 0.25;          // What is left of a beacon or a signal against daylight.

float signal(uint kind, vec3 position) {
    float phase = mod(lens.time + SIGNAL_TICK * float(unpack_shorts(instance.pose).x), SIGNAL_PERIOD);
    uint showing = phase < AMBER_AT ? GLOW_GREEN : phase < RED_AT ? GLOW_AMBER : GLOW_RED;
    float facing = dot(rotate(instance.rotation, vec3(0.0, 0.0, 1.0)), normalize(-position));
    return kind == showing ? saturate(facing * 3.0) : 0.0;
}

float strength(vec3 position) {
    uint kind = pattern_of(instance.material.x);
    float distance = length(position) * views[view_index].lod_scale;
    if (kind == GLOW_NIGHT) return daylight.lamps * smoothstep(LAMP_HANDOVER.x, LAMP_HANDOVER.y, distance);
    float blink = saturate(3.0 - 12.0 * abs(fract(lens.time / BEACON_PERIOD + random(instance.seed, 1)) - 0.3));
    return (kind == GLOW_BEACON ? blink : signal(kind, position)) * mix(BY_DAY, 1.0, daylight.lamps);
}

void main() {
    vec3 position = instance_origin() + vec3(0.0, 0.5 * instance.size.y, 0.0);
    vec4 middle = to_clip(position);
    float radius = 0.5 * instance.size.x / (max(middle.w, NEAR) * lens.pixel);
    float shown = max(radius, SMALLEST_GLOW), on = strength(position);
    from_middle = vertex_position.xz * 2.0;
    float dimming = pow(radius / shown, 2.0 * FAR_BOOST) * clarity(length(position), position.y);
    light = colour_of(instance.material.x) * (BRIGHTNESS * on * dimming);
    gl_Position = middle + vec4(from_middle * (on > 0.0 ? shown : 0.0) * 2.0 / lens.size * middle.w, 0.0, 0.0);
}
