// What the culling kernels share.
#include "common/views.glsl"
#include "generated/culling.glsl"
#include "generated/traits.glsl"

layout(constant_id = 0) const bool ONE_VIEW = false;
// Three views that differ only in their layers, of which no region has two. One test then serves them all.
layout(constant_id = 4) const bool BY_LAYER = false;
layout(constant_id = 3) const bool CULLS_TRIANGLES = false;
layout(push_constant) uniform Push { CullJob pushed; };

// Read before any branch, where lavapipe loads a uniform once and not lane by lane.
CullJob job = pushed;
View first_view = views[0];

const uint NOT_DRAWN = ~0u;
const uint NO_CLUSTERS = ~0u;
const uint CLUSTER_GROUP_SIZE = NARROW_WORKGROUPS != 0 ? 8u : 32u;
const uint MOST_GROUPS = 65535u;

uint view_number(uint listed) {
    return ONE_VIEW ? 0u : listed;
}

View view_at(uint listed) {
    if (ONE_VIEW || BY_LAYER) return first_view;
    return views[listed];
}

float lod_scale_of(Region region, View view) {
    return (region.layers & LAYER_KEEPS_DETAIL) != 0u ? min(view.lod_scale, 1.0) : view.lod_scale;
}

// The same test decides for an instance and, given its bounds, for the region that might hold one.
bool is_occluder(Region region, View view, float distance, float width, float top) {
    bool is_skyline = view.eye.y > region.high.y && top > region.skyline;
    return (region.layers & LAYER_OCCLUDER) != 0u && (distance < width * OCCLUDER_REACH || is_skyline);
}
