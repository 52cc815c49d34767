// A thread for each region and view: lists the regions whose instances are worth testing.
#include "cull/visibility.glsl"

layout(local_size_x = CULL_GROUP_SIZE) in;

uniform RegionCount { uvec3 region_groups; uint region_count; };
buffer Work { WorkHead head; WorkItem items[]; };
buffer Tallies { Tally tallies[]; };

void append(uint region, uint view) {
    uint index = atomicAdd(head.count, 1u);
    items[index] = WorkItem(region, view, NO_CLUSTERS);
    atomicMax(head.region_groups.x, min(index + 1u, MOST_GROUPS));
    atomicMax(head.thread_groups.x, index / CULL_GROUP_SIZE + 1u);
    if (index == 0u) {
        head.region_groups.yz = head.thread_groups.yz = head.cluster_groups.yz = uvec2(1u);
    }
}

void main() {
    uint index = gl_GlobalInvocationID.x, number = view_number(gl_GlobalInvocationID.y);
    uvec3 layers = uvec3(views[0].layers, views[1].layers, views[2].layers);
    if (index >= region_count) return;
    Region region = region_at(index);
    View view = view_at(number);
    if (BY_LAYER) {
        number = (region.layers & layers.x) != 0u ? 0u : (region.layers & layers.y) != 0u ? 1u : 2u;
        view.layers = layers[number];
    }

    vec3 half_size = (region.high - region.low) * 0.5;
    vec3 centre = from_eye(view, unpack_tile(region.tile), region.low + half_size);
    float nearest = length(max(abs(centre) - half_size, 0.0)), farthest = length(abs(centre) + half_size);
    float scale = lod_scale_of(region, view);
    if ((region.layers & view.layers) == 0u || nearest * scale > region.far || farthest * scale < region.near) return;
    if (job.phase == PHASE_OCCLUDERS && !is_occluder(region, view, nearest, region.widest, region.high.y)) return;

    Box box = project(view, centre, mat3(half_size.x, 0.0, 0.0, 0.0, half_size.y, 0.0, 0.0, 0.0, half_size.z));
    bool in_frustum = meets_frustum(view, box);
    if (in_frustum && job.phase != PHASE_OCCLUDERS) atomicAdd(tallies[number].in_frustum, region.count);
    if (job.frustum != 0u && !in_frustum) return;
    if (has_pyramid(number) && is_hidden(view, box)) return;
    append(index, number);
}
