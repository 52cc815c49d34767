// What the kernels that place agents share. Each variant of a model has DETAIL_LEVELS meshes in a row.
#include "generated/sim.glsl"
#include "sim/moving.glsl"

layout(local_size_x = GROUP_SIZE) in;
layout(push_constant) uniform Push { PlaceJob job; };

// Agents roam too widely for each level of detail to be culled apart, so the level is chosen here.
void choose_detail(uint index, vec3 position) {
    uvec3 passed = uvec3(greaterThanEqual(vec3(distance(position, job.eye)), job.until.xyz));
    moving[index].mesh = moving[index].mesh / DETAIL_LEVELS * DETAIL_LEVELS + passed.x + passed.y + passed.z;
}
