// A thread for each listed region: counts its runs into a Fenwick tree over the view's regions.
// The tree gives each region the number of runs before it, with no scan over the regions that were culled.
#include "cull/runs.glsl"

buffer RunCounts { uint tree[]; };
buffer Tallies { Tally tallies[]; };

Tally own = Tally(0u, 0u, 0u, 0u);
uint clusters = 0u, clustered_runs = 0u;

void on_run(Mesh mesh, uint first_instance, uint count) {
    own.commands++;
    own.drawn += count;
    own.triangles += count * (mesh.index_count / 3u);
    clusters += count * clusters_of(mesh);
    clustered_runs += min(clusters_of(mesh), 1u);
}

// If there is room, each of the region's clusters gets a command in place of its run's.
void reserve_clusters(uint at) {
    uint first = atomicAdd(head.clusters_wanted, clusters), end = first + clusters;
    if (end > MOST_CLUSTERS) return;
    items[at].first_cluster = first;
    own.commands += clusters - clustered_runs;
    atomicMax(head.clusters, end);
    atomicMax(head.cluster_groups.x, (end + CLUSTER_GROUP_SIZE - 1u) / CLUSTER_GROUP_SIZE);
}

void main() {
    uint at = gl_GlobalInvocationID.x;
    if (at >= head.count) return;
    visit_runs(at);
    if (own.commands == 0u) return;
    if (CULLS_TRIANGLES && clusters > 0u && clusters <= MOST_CLUSTERS) reserve_clusters(at);

    WorkItem item = items[at];
    atomicAdd(tallies[item.view].commands, own.commands);
    atomicAdd(tallies[item.view].drawn, own.drawn);
    atomicAdd(tallies[item.view].triangles, own.triangles);
    for (uint node = item.region; node < job.region_capacity; node |= node + 1u) {
        atomicAdd(tree[item.view * job.region_capacity + node], own.commands);
    }
}
