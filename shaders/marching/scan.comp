// One level of an exclusive prefix sum. A thread scans its stretch of the counts, and passes their total up.
#include "generated/marching.glsl"

layout(local_size_x = MARCHING_GROUP_SIZE) in;
layout(push_constant) uniform Push { uint count; };

buffer Counts { uvec4 counts[]; };
writeonly buffer Sums { uvec4 sums[]; };

void main() {
    uint first = gl_GlobalInvocationID.x * SCAN_WIDTH;
    if (first >= count) return;
    uvec4 sum = uvec4(0u);
    for (uint at = first; at < min(first + SCAN_WIDTH, count); at++) {
        uvec4 own = counts[at];
        counts[at] = sum;
        sum += own;
    }
    sums[gl_GlobalInvocationID.x] = sum;
}
