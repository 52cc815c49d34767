// A thread for each crossed edge: its vertex and normal.
#include "generated/slab.glsl"
#define MORE_PUSHED Slab pushed_slab;
#include "marching/edge.glsl"

writeonly buffer Positions { vec3 positions[]; };
writeonly buffer Normals { vec3 normals[]; };

// Two ulps of a float. Vertices stay this far from samples, so that no two coincide where one equals the level.
const float CLEARANCE = 1.0 / 4194304.0;

void main() {
    Slab slab = pushed_slab;
    uint number = min(thread_number(), slab.vertices - 1u);  // Spare threads repeat the last: no lane is masked.
    Crossing crossing = find_crossing(number);
    vec3 start = vec3(ivec3(crossing.start)) + vec3(slab.origin, 0.0, 0.0);
    float margin = min((dot(start, crossing.along) + 1.0) * CLEARANCE, 0.5);
    positions[number] = (start + crossing.along * clamp(crossing.share, margin, 1.0 - margin)) * slab.spacing;
    normals[number] = normalize(by_largest(crossing.downhill * slab.slope_scale));
}
