// A workgroup for each view: numbers the vertices of all its commands in a row, and writes one draw of them all.
// Each thread sums a stretch of the commands, and then goes through it again from the sum of those before.
#include "generated/draw_lists.glsl"

layout(local_size_x = MERGE_GROUP_SIZE) in;
layout(push_constant) uniform Push { uint command_capacity; };

readonly buffer Commands { DrawCommand commands[]; };
readonly buffer Tallies { Tally tallies[]; };
writeonly buffer Starts { uint starts[]; };
writeonly buffer MergedDraws { MergedDraw merged[]; };

shared uint sums[MERGE_GROUP_SIZE];

uint vertices_of(uint command) {
    return commands[command].index_count * commands[command].instance_count;
}

void main() {
    uint view = gl_WorkGroupID.x, thread = gl_LocalInvocationID.x;
    uint first = view * command_capacity, count = tallies[view].commands;
    uint share = (count + MERGE_GROUP_SIZE - 1u) / MERGE_GROUP_SIZE;
    uvec2 own = first + min((thread + uvec2(0u, 1u)) * share, count);

    uint sum = 0u, start = 0u;
    for (uint command = own.x; command < own.y; command++) sum += vertices_of(command);
    sums[thread] = sum;
    barrier();
    for (uint earlier = 0u; earlier < thread; earlier++) start += sums[earlier];
    for (uint command = own.x; command < own.y; command++) {
        starts[command] = start;
        start += vertices_of(command);
    }
    if (thread == MERGE_GROUP_SIZE - 1u) merged[view] = MergedDraw(start, 1u, uvec2(0u), first, count);
}
