// A thread for each street lamp of a round, after the moving page is culled for it. If the lamp sees the very
// instances that it saw when its map was drawn, and the map is not stale otherwise, its view is switched off.
#include "common/hash.glsl"
#include "generated/culling.glsl"
#include "generated/instances.glsl"
#include "generated/layouts.glsl"

layout(local_size_x = MOST_VIEWS) in;
layout(push_constant) uniform Push { uint view_count; uint command_capacity; };

readonly buffer Slots { uint slots[]; };
readonly buffer Commands { DrawCommand commands[]; };
buffer Tallies { Tally tallies[]; };
buffer Switched { View views[]; };
buffer Signatures { uint signatures[]; };     // Of each slot: a hash of the moving instances in its map.
buffer Redrawn { uint redrawn[]; };           // Of each slot. It is already 1 for those known to be stale.
writeonly buffer Wipes { uvec4 wipes[]; };    // Of each view: a draw of one triangle or none, to clear its map.

// A hash of everything that shapes the instance's shadow.
uint hash_of(Instance instance, uint first_index) {
    uvec3 place = floatBitsToUint(instance.position), size = floatBitsToUint(instance.size);
    uvec4 turn = floatBitsToUint(instance.rotation);
    uint words[] = {place.x, place.y, place.z, size.x, size.y, size.z, turn.x, turn.y, turn.z, turn.w,
                    instance.pose.x, instance.pose.y};
    uint hash = first_index;
    [[unroll]] for (int word = 0; word < words.length(); word++) hash = derive(hash, words[word]);
    return instance.building_index == 0u ? hash : 0u;
}

void main() {
    uint view = gl_LocalInvocationID.x;
    if (view >= view_count) return;
    uint slot = slots[view], signature = 0u;
    for (uint number = 0u; number < tallies[view].commands; number++) {
        DrawCommand run = commands[view * command_capacity + number];
        for (uint at = 0u; at < run.instance_count; at++) {
            signature += hash_of(instance_at(run.first_instance + at), run.first_index);
        }
    }
    bool is_drawn = views[view].layers != 0u && (redrawn[slot] != 0u || signature != signatures[slot]);
    wipes[view] = uvec4(3u, is_drawn, 0u, 0u);
    if (is_drawn) {
        signatures[slot] = signature;
        redrawn[slot] = 1u;
    } else {
        views[view].layers = tallies[view].commands = 0u;
    }
}
