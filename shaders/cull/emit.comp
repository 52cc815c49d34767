// A thread for each listed region: writes its runs as draws, after those of all earlier regions,
// and turns its choices into the list of its survivors.
#include "cull/runs.glsl"

readonly buffer RunCounts { uint tree[]; };
writeonly buffer Commands { DrawCommand commands[]; };

uint next_command;

void on_survivor(uint place, uint instance) {
    chosen[place] = instance;
}

void on_run(uint mesh, uint first_place, uint count) {
    Mesh shape = meshes[mesh];
    commands[next_command++] = DrawCommand(shape.index_count, count, shape.first_index, shape.first_vertex,
                                           first_place);
}

void main() {
    uint at = gl_GlobalInvocationID.x;
    if (at >= head.count) return;
    WorkItem item = items[at];
    next_command = item.view * job.command_capacity;
    for (uint end = item.region; end > 0u; end &= end - 1u) {
        next_command += tree[item.view * job.region_capacity + end - 1u];
    }
    visit_runs(at);
}
