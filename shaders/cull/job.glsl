// What the four culling kernels share.
#include "common/views.glsl"
#include "generated/culling.glsl"

// A constant index lets a driver keep the view in scalar registers.
layout(constant_id = 0) const bool ONE_VIEW = false;
layout(push_constant) uniform Push { CullJob job; };

readonly buffer Regions { Region regions[]; };

const uint NOT_DRAWN = ~0u;
const uint MOST_GROUPS = 65535u;

uint view_number(uint listed) {
    return ONE_VIEW ? 0u : listed;
}

bool is_within_occluder_reach(float distance, float width) {
    return distance < width * OCCLUDER_REACH;
}
