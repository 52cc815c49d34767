// A run is a stretch of a region's instances that chose the same mesh: one instanced draw.
#include "cull/job.glsl"

layout(local_size_x = CULL_GROUP_SIZE) in;

readonly buffer Work { WorkHead head; WorkItem items[]; };
readonly buffer Chosen { uint chosen[]; };
readonly buffer Meshes { Mesh meshes[]; };

void on_run(uint mesh, uint first_instance, uint count);

void visit_runs(uint at) {
    Region region = region_at(items[at].region);
    uint count = region.count, first = region.first_instance;
    uint mesh = NOT_DRAWN, start = 0u;
    for (uint lane = 0u; lane <= count; lane++) {
        uint next = lane < count ? chosen[at * REGION_SIZE + lane] : NOT_DRAWN;
        if (next != mesh) {
            if (mesh != NOT_DRAWN) on_run(mesh, first + start, lane - start);
            mesh = next;
            start = lane;
        }
    }
}
