// A workgroup for each region of the moving page, a thread for each instance: lists those out of doors whose
// shadows are large enough to show and may be in the picture. Keys sort by size, and then in the page's order.
#include "object_shadows/volume.glsl"

buffer Head { VolumeHead head; };
writeonly buffer Listing { uint keys[]; };

void main() {
    Region region = region_at(gl_WorkGroupID.x);
    uint lane = gl_LocalInvocationID.x, level;
    if (lane >= region.count || (region.layers & CASTING) == 0u) return;
    Instance instance = instance_at(region.first_instance + lane);
    float distance = length(from_eye(views[0], unpack_tile(instance.tile), instance.anchor)) * lod_scale_of(region, views[0]);
    if (distance < region.near || distance >= region.far) return;
    if (instance.building_index != 0u || (instance.hidden & CASTING) != 0u) return;
    Volume volume = volume_of(region, instance, level);
    if (volume.strength == 0.0 || !meets_frustum(views[0], volume_box(volume))) return;

    uint at = atomicAdd(head.listed, 1u);
    keys[at] = (LARGEST_LEVEL - level) << LEVEL_SHIFT | gl_GlobalInvocationID.x;
    atomicAdd(head.of_level[level], 1u);
    atomicMax(head.groups.x, at / REGION_SIZE + 1u);
}
