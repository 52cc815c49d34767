// A thread for each cell of each storey that changed: lists the lights that reach it from its own room,
// or through an open door.
#include "lights/tables.glsl"

layout(local_size_x = BIN_GROUP_SIZE) in;

readonly buffer Jobs { BinJob jobs[]; };
writeonly buffer Lists { uint pairs[]; };

// Lights are in the order of x.
int first_light_from(Storey storey, float x) {
    int low = 0, high = storey.light_count;
    while (low < high) {
        int middle = (low + high) >> 1;
        bool is_before = light_at(storey.first_light + middle).position.x < x;
        low = is_before ? middle + 1 : low;
        high = is_before ? high : middle;
    }
    return low;
}

void main() {
    BinJob job = jobs[gl_WorkGroupID.y];
    uint number = gl_GlobalInvocationID.x;
    if (number >= job.cells) return;
    Storey storey = storey_at(job.storey);
    Cell cell = cell_at(storey.first_cell + number);
    vec4 rect = cell_rect(storey, cell);
    vec2 low = rect.xy - BIN_ROUNDING, high = rect.xy + rect.zw + BIN_ROUNDING;

    uint first_pair = (storey.first_cluster + number) * (CLUSTER_LIGHTS / 2u), count = 0u, previous = 0u;
    for (int index = first_light_from(storey, low.x - job.farthest_reach); index < storey.light_count; index++) {
        Light light = light_at(storey.first_light + index);
        if (light.position.x > high.x + job.farthest_reach || count == CLUSTER_LIGHTS) break;
        float gap = distance(light.position.xz, clamp(light.position.xz, low, high));
        if (gap < light.reach && may_enter(light, room_of(cell))) {
            pairs[first_pair + count / 2u] = (count & 1u) == 0u ? index | NO_LIGHT << 16 : previous | index << 16;
            previous = index;
            count++;
        }
    }
    for (uint pair = (count + 1u) / 2u; pair < CLUSTER_LIGHTS / 2u; pair++) pairs[first_pair + pair] = ~0u;
}
