// Lists the particles of one packet that can be seen, each with its key for sorting.
#include "cull/pyramid.glsl"
#include "particles/motion.glsl"
#include "weather/shelter.glsl"

layout(local_size_x = BATCH_SIZE) in;

writeonly buffer Entries { Entry entries[]; };
writeonly buffer Lengths { uint lengths[]; };
buffer Counted { Head head; };

layout(constant_id = 0) const bool SHELTERS = false;  // Whether anything falls that roofs keep off.

const float FAINTEST = 1.0 / 512.0;
const float LAST_KEY = float((1u << DIGIT_BITS * KEY_DIGITS) - 1u);
const float DEPTH_SLACK = 1.002;

// Whether the sphere that holds all the emitter's particles is in range and meets the frustum.
bool may_show(Packet packet, Effect effect) {
    vec3 centre = from_eye(views[0], unpack_tile(packet.tile), packet.position);
    vec4 clip = views[0].clip_from_eye * vec4(centre, 1.0);
    vec2 half_extent = 0.5 * lens.size * lens.pixel, widened = half_extent + NARROWEST * lens.pixel;
    vec2 outside = (abs(clip.xy) * half_extent - clip.w * widened) * inversesqrt(1.0 + widened * widened);
    return effect.wraps != 0u || max(max(outside.x, outside.y), length(centre) - effect.until) < effect.reach;
}

bool shows(Footprint f) {
    float radius = 0.5 * length(f.size);
    vec2 first = max(f.centre - radius, 0.0), last = min(f.centre + radius, lens.size - 0.5);
    if (f.opacity < FAINTEST || any(greaterThan(first, last))) return false;
    return job.pyramid == 0u
        || pyramid_has_farther(ivec2(lens.size), ivec2(first), ivec2(last), NEAR / f.distance * DEPTH_SLACK);
}

uint key_of(float distance) {
    return uint(LAST_KEY - min(floor(log2(distance / NEAR) * KEYS_AN_OCTAVE), LAST_KEY));
}

void count_in(uint found) {
    uint batches = (min(atomicAdd(head.found, found) + found, job.capacity) + BATCH_SIZE - 1u) / BATCH_SIZE;
    atomicMax(head.batches, batches);
    atomicMax(head.groups.x, batches);
}

void main() {
    uint index = gl_GlobalInvocationID.x;
    if (index >= job.packets) return;
    Packet packet = packet_at(index);
    Effect effect = effect_at(packet.effect);
    uint count = may_show(packet, effect) ? packet.count : 0u, found = 0u;
    for (uint place = 0u; place < count; place++) {
        Particle p = particle_of(packet, effect, place);
        Footprint f = footprint_of(p, effect);
        if (shows(f) && (!SHELTERS || effect.wraps == 0u || is_well_outdoors(p.position))) {
            entries[index * PACKET_SIZE + found++] = Entry(key_of(f.distance), index * PACKET_SIZE + place);
        }
    }
    lengths[index] = found;
    if (found > 0u) count_in(found);
}
