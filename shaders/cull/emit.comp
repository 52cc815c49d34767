// A thread for each listed region: writes its runs as draws, after those of all earlier regions.
#include "cull/runs.glsl"

readonly buffer RunCounts { uint tree[]; };
writeonly buffer Commands { DrawCommand commands[]; };
writeonly buffer Clusters { Cluster clusters[]; };

uint next_command, next_cluster;

void on_run(Mesh mesh, uint first_instance, uint count) {
    uint each = next_cluster == NO_CLUSTERS ? 0u : clusters_of(mesh), made = 0u;
    DrawCommand command = DrawCommand(mesh.index_count, count, mesh.first_index, mesh.first_vertex, first_instance);
    do {
        if (CULLS_TRIANGLES && each > 0u) {
            uint number = made % each, skipped = number * (3u * CLUSTER_TRIANGLES);
            command = DrawCommand(min(mesh.index_count - skipped, 3u * CLUSTER_TRIANGLES), 1u, mesh.first_index + skipped,
                                  mesh.first_vertex, first_instance + made / each);
            clusters[next_cluster++] = Cluster(next_command, mesh.first_bounds == 0u ? 0u : mesh.first_bounds + number);
        }
        commands[next_command++] = command;
    } while (CULLS_TRIANGLES && ++made < count * each);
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
    next_cluster = item.first_cluster;
    next_command = item.view * job.command_capacity;
    for (uint end = item.region; end > 0u; end &= end - 1u) {
        next_command += tree[item.view * job.region_capacity + end - 1u];
    }
    visit_runs(at);
}
