// From a point of a building to its storey, its cell and the lights of that cell's cluster.
#include "common/texels.glsl"
#include "generated/light_limits.glsl"
#include "generated/lights.glsl"

TEXELS(Steps);
TEXELS(Clusters);

const int LISTED_IN_A_TEXEL = 8;
const int CLUSTER_TEXELS = int(CLUSTER_LIGHTS) / LISTED_IN_A_TEXEL;

vec4 bytes_of(uint word) {
    return vec4(ivec4(word, word >> 8, word >> 16, word >> 24) & 255) * (1.0 / 255.0);
}

ivec2 halves_of(uint word) {
    return ivec2(word & 0xFFFFu, word >> 16);
}

int step_at(int index) {
    uvec4 four = texel_of(Steps, index >> 2);
    uvec2 two = (index & 2) == 0 ? four.xy : four.zw;
    return int((index & 1) == 0 ? two.x : two.y);
}

// Counted from the storey's first. A point outside its grid gets the nearest cell.
int cell_number(Storey storey, vec2 at) {
    ivec2 steps = max(min(ivec2((at - storey.low) * (1.0 / STEP)), storey.steps - 1), 0) + storey.first_step;
    return step_at(steps.y + storey.steps.x) * storey.columns + step_at(steps.x);
}

// Its low corner and its size, in metres.
vec4 cell_rect(Storey storey, Cell cell) {
    vec2 size = vec2(ivec2(cell.size_and_room, cell.size_and_room >> 8) & 255);
    return vec4(storey.low + vec2(halves_of(cell.corner)) * STEP, max(size, 1.0) * STEP);
}

int room_of(Cell cell) {
    return halves_of(cell.size_and_room).y;
}

bool may_enter(Light light, int room) {
    return any(equal(halves_of(light.rooms), ivec2(room)));
}
