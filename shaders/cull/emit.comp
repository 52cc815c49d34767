// A thread for each listed region: writes its runs as draws, after those of all earlier regions,
// and turns its choices into the list of its survivors.
#include "cull/runs.glsl"

readonly buffer RunCounts { uint tree[]; };
writeonly buffer Commands { DrawCommand commands[]; };
writeonly buffer PartCounts { uint part_counts[]; };
readonly buffer Tallies { Tally tallies[]; };

uint next_command;

void on_survivor(uint place, uint instance) {
    chosen[place] = instance;
}

void on_run(uint mesh, uint first_place, uint count) {
    Mesh shape = meshes[mesh];
    commands[next_command++] = DrawCommand(shape.index_count, count, shape.first_index, shape.first_vertex,
                                           first_place);
}

// Each part of the first view's draws is twice as long as the one before, and the last takes what is left.
void count_part(uint part) {
    uint total = tallies[0].commands, room = FIRST_PART << part, left = total - min(total, room - FIRST_PART);
    part_counts[part] = part + 1u < PARTS ? min(left, room) : left;
}

void main() {
    uint at = gl_GlobalInvocationID.x;
    if (at < PARTS) count_part(at);
    if (at >= head.count) return;
    WorkItem item = items[at];
    next_command = item.view * job.command_capacity;
    for (uint end = item.region; end > 0u; end &= end - 1u) {
        next_command += tree[item.view * job.region_capacity + end - 1u];
    }
    visit_runs(at);
}
