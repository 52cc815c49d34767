// A run is a stretch of a region's surviving instances that chose the same mesh: one instanced draw.
#include "cull/job.glsl"

layout(local_size_x = CULL_GROUP_SIZE) in;

readonly buffer Work { WorkHead head; WorkItem items[]; };
buffer Chosen { uint chosen[]; };
readonly buffer Meshes { Mesh meshes[]; };

void on_survivor(uint place, uint instance);
void on_run(uint mesh, uint first_place, uint count);

// Survivors get consecutive places in the region's part of `chosen`, never ahead of the one being read.
void visit_runs(uint at) {
    Region region = region_at(items[at].region);
    uint mesh = NOT_DRAWN, start = at * REGION_SIZE, place = start;
    for (uint lane = 0u; lane < region.count; lane++) {
        uint next = chosen[at * REGION_SIZE + lane];
        if (next == NOT_DRAWN) continue;
        if (next != mesh && place > start) {
            on_run(mesh, start, place - start);
            start = place;
        }
        mesh = next;
        on_survivor(place++, region.first_instance + lane);
    }
    if (place > start) on_run(mesh, start, place - start);
}
