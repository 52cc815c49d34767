// A thread for each listed region: counts its runs into a Fenwick tree over the view's regions.
// The tree gives each region the number of runs before it, with no scan over the regions that were culled.
#include "cull/runs.glsl"

buffer RunCounts { uint tree[]; };
buffer Tallies { Tally tallies[]; };

Tally own = Tally(0u, 0u, 0u, 0u);

void on_run(uint mesh, uint first_instance, uint count) {
    own.commands++;
    own.drawn += count;
    own.triangles += count * (meshes[mesh].index_count / 3u);
}

void main() {
    uint at = gl_GlobalInvocationID.x;
    if (at >= head.count) return;
    visit_runs(at);
    if (own.commands == 0u) return;

    WorkItem item = items[at];
    atomicAdd(tallies[item.view].commands, own.commands);
    atomicAdd(tallies[item.view].drawn, own.drawn);
    atomicAdd(tallies[item.view].triangles, own.triangles);
    for (uint node = item.region; node < job.region_capacity; node |= node + 1u) {
        atomicAdd(tree[item.view * job.region_capacity + node], own.commands);
    }
}
