// Makes each sorted particle a billboard: its frame, its mip level, its axes on the screen and its light.
#include "generated/billboard.glsl"
#include "particles/motion.glsl"
#include "shading/sun_shadow.glsl"
#include "shading/surroundings.glsl"
#include "sky/air.glsl"

layout(local_size_x = BATCH_SIZE) in;

readonly buffer Sorted { Entry sorted[]; };
readonly buffer Counted { Head head; };
writeonly buffer NewBillboards { Billboard billboards[]; };

const vec3 UP = vec3(0.0, 1.0, 0.0);
const float LAMP_CEILING = 8.0;     // Metres up to which the street lamps' pools light the air in full.
const float LAMPLIGHT = 1.1, GROUND_LIGHT = 0.5;  // Light reaches it from every side.
const float FORWARD_SCATTER = 0.7;  // Extra sunlight when the sun is behind it.
const float SHADOW_TAPS = 3.0, SHADOW_SPREAD = 0.3;  // In its widths.
const float SOFTNESS = 0.4;         // In its widths.
const float LEVEL_BIAS = 0.75;      // Towards finer levels, whose polygons are tighter.

mat2 axes_of(Particle p, Effect effect, Footprint f) {
    vec2 chance = random2(p.seed, 6u);
    float angle = TAU * chance.x + effect.spin * (2.0 * chance.y - 1.0) * p.seconds;
    vec2 down = effect.spin > 0.0 ? vec2(cos(angle), sin(angle)) : -f.heading;
    return mat2(vec2(down.y, -down.x), down);
}

// The sun's visibility, averaged over several points so that a particle enters a shadow gradually.
float sunlit_share(Particle p, float distance) {
    float sum = 0.0;
    [[dont_unroll]] for (float tap = 0.0; tap < SHADOW_TAPS; tap++) {
        float angle = tap * (TAU / SHADOW_TAPS);
        vec3 aside = cascades.basis[0] * cos(angle) + cascades.basis[1] * sin(angle);
        sum += sun_visibility(p.position + aside * (SHADOW_SPREAD * p.size), UP, distance);
    }
    return sum / SHADOW_TAPS;
}

vec3 ambient_light(vec3 position) {
    Overhead above = seen_from_above(position, UP, 0u);
    float height = position.y + lens.eye.y, lamps = LAMP_CEILING / max(above_street(above, height), LAMP_CEILING);
    return (daylight.skylight + GROUND_LIGHT * daylight.bounce) * sky_visibility(above, height)
         + above.pools * (LAMPLIGHT * lamps * lamps * daylight.lamps);
}

Billboard billboard_of(Particle p, Effect effect) {
    Footprint f = footprint_of(p, effect);
    mat2 axes = axes_of(p, effect, f);
    float distance = length(p.position), facing = dot(daylight.key, p.position) / distance;
    // The background is hazed already, so fading into it stands in for haze.
    float opacity = f.opacity * clarity(distance, p.position.y);
    vec3 glow = mix(effect.glow, effect.end_glow, p.age * (2.0 - p.age));
    float sun = sunlit_share(p, distance) * (1.0 + FORWARD_SCATTER * pow(saturate(facing), 4.0));
    vec2 sun_on_screen = vec2(dot(daylight.key, lens.across), dot(daylight.key, lens.down)) / lens.pixel;
    float through = effect.flipbook != 0u ? p.age : random2(p.seed, 7u).x;
    Billboard b;
    b.centre = f.centre;
    b.distance = f.distance;
    b.softness = SOFTNESS * p.size + 1e-3;
    b.axes = vec4(axes[0] * f.size.x, axes[1] * f.size.y);
    b.light = vec4(effect.colour * ambient_light(p.position) + glow, effect.cover) * opacity;
    b.sunlight = effect.colour * daylight.key_light * (sun * opacity);
    b.layer = effect.first_layer + min(uint(through * float(effect.frames)), effect.frames - 1u);
    b.sunward = vec3(sun_on_screen * axes, -facing);
    b.level = uint(clamp(log2(float(SPRITE_SIDE) / f.size.x) + 0.5 - LEVEL_BIAS, 0.0, float(SPRITE_LEVELS - 1u)));
    return b;
}

void main() {
    uint index = gl_GlobalInvocationID.x, left_out = head.found - min(head.found, job.capacity);
    uint id = sorted[min(left_out + index, head.found - 1u)].id;
    Packet packet = packet_at(id / PACKET_SIZE);
    Effect effect = effect_at(packet.effect);
    Billboard billboard = billboard_of(particle_of(packet, effect, id % PACKET_SIZE), effect);
    if (left_out + index >= head.found) billboard.axes = vec4(0.0);  // The rest of the last batch has no area.
    billboards[index] = billboard;
}
