// A workgroup for each listed region, a thread for each instance: chooses its mesh, or none.
#include "cull/visibility.glsl"
#include "generated/instances.glsl"

layout(local_size_x = REGION_SIZE) in;

readonly buffer Work { WorkHead head; WorkItem items[]; };
writeonly buffer Chosen { uint chosen[]; };

uint choose_mesh(uint number, Region region, uint index) {
    View view = views[number];
    Instance instance = instance_at(index);
    ivec2 tile = unpack_tile(instance.tile);
    float distance = length(from_eye(view, tile, instance.anchor));
    if (distance < region.near || distance >= region.far || (instance.hidden & view.layers) != 0u) return NOT_DRAWN;

    vec3 size = instance.size;
    vec3 centre = from_eye(view, tile, instance.position) + vec3(0.0, size.y * 0.5, 0.0);
    float width = sqrt(max(size.x * size.z, max(size.x, size.z) * size.y));
    bool occludes = is_occluder(region, view, length(centre), width, instance.position.y + size.y);
    if (job.phase != PHASE_ALL && occludes != (job.phase == PHASE_OCCLUDERS)) return NOT_DRAWN;

    Box box = project(view, centre, size * 0.5, instance.axis);
    if (job.frustum != 0u && !meets_frustum(view, box)) return NOT_DRAWN;
    if (has_pyramid(number) && is_hidden(view, box)) return NOT_DRAWN;
    return region.first_mesh + instance.mesh;
}

void main() {
    uint lane = gl_LocalInvocationID.x;
    for (uint at = gl_WorkGroupID.x; at < head.count; at += MOST_GROUPS) {
        WorkItem item = items[at];
        Region region = region_at(item.region);
        if (lane < region.count) {
            chosen[at * REGION_SIZE + lane] = choose_mesh(view_number(item.view), region, region.first_instance + lane);
        }
    }
}
