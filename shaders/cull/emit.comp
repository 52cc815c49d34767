// A thread for each listed region: writes its runs as draws, after those of all earlier regions.
#include "cull/runs.glsl"
#include "generated/traits.glsl"

readonly buffer RunCounts { uint tree[]; };
writeonly buffer Commands { DrawCommand commands[]; };

uint next_command;

void on_run(uint mesh, uint first_instance, uint count) {
    Mesh shape = meshes[mesh];
    commands[next_command++] = DrawCommand(shape.index_count, count, shape.first_index, shape.first_vertex,
                                           first_instance);
}

#if COUNTED_DRAWS
writeonly buffer PartCounts { uint part_counts[]; };
readonly buffer Tallies { Tally tallies[]; };

// Each part of a view's draws is twice as long as the one before, and the last takes what is left.
void count_parts(uint view) {
    uint left = tallies[view].commands;
    [[unroll]] for (uint part = 0u; part < PARTS; part++) {
        uint count = part + 1u < PARTS ? min(left, FIRST_PART << part) : left;
        part_counts[view * PARTS + part] = count;
        left -= count;
    }
}
#endif

void main() {
    uint at = gl_GlobalInvocationID.x;
#if COUNTED_DRAWS
    if (at < part_counts.length() / PARTS) count_parts(at);  // A group has a thread for each of MOST_VIEWS.
#endif
    if (at >= head.count) return;
    WorkItem item = items[at];
    next_command = item.view * job.command_capacity;
    for (uint end = item.region; end > 0u; end &= end - 1u) {
        next_command += tree[item.view * job.region_capacity + end - 1u];
    }
    visit_runs(at);
}
