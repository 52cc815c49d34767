// A workgroup for each listed region: chooses each instance's mesh, or none.
#include "cull/visibility.glsl"
#include "generated/instances.glsl"

// Many regions are nearly empty, and lavapipe pays for each idle thread.
const uint INSTANCE_GROUP_SIZE = NARROW_WORKGROUPS != 0 ? 8u : REGION_SIZE;

layout(local_size_x = INSTANCE_GROUP_SIZE) in;

readonly buffer Work { WorkHead head; WorkItem items[]; };
writeonly buffer Chosen { uint chosen[]; };

uint choose_mesh(View view, bool is_tested, Region region, uint index) {
    Instance instance = instance_at(index);
    ivec2 tile = unpack_tile(instance.tile);
    float distance = length(from_eye(view, tile, instance.anchor)) * lod_scale_of(region, view);
    if (distance < region.near || distance >= region.far || (instance.hidden & view.layers) != 0u) return NOT_DRAWN;

    vec3 size = instance.size;
    mat3 edges = half_edges(instance.rotation, size);
    vec3 centre = from_eye(view, tile, instance.position) + edges[1];
    float top = instance.position.y + (edges[1].y + abs(edges[0].y) + abs(edges[1].y) + abs(edges[2].y));
    float width = sqrt(max(size.x * size.z, max(size.x, size.z) * size.y));
    bool occludes = is_occluder(region, view, length(centre), width, top);
    if (job.phase != PHASE_ALL && occludes != (job.phase == PHASE_OCCLUDERS)) return NOT_DRAWN;

    Box box = project(view, centre, edges);
    if (job.frustum != 0u && !meets_frustum(view, box)) return NOT_DRAWN;
    if (is_tested && is_hidden(view, box)) return NOT_DRAWN;
    return region.first_mesh + instance.mesh;
}

// Loops test last, since lavapipe runs the whole body once more for a test that comes first.
void choose_meshes(uint at) {
    WorkItem item = items[at];
    Region region = region_at(item.region);
    View view = view_at(item.view);
    bool is_tested = has_pyramid(view_number(item.view));
    uint lane = gl_LocalInvocationID.x;
    if (lane < region.count) do {
        chosen[at * REGION_SIZE + lane] = choose_mesh(view, is_tested, region, region.first_instance + lane);
        lane += INSTANCE_GROUP_SIZE;
    } while (lane < region.count);
}

void main() {
    uint at = gl_WorkGroupID.x, listed = head.count;
    do {
        choose_meshes(at);
        at += MOST_GROUPS;
    } while (at < listed);
}
