// Tests leaves against the frustum, the horizon and the depth pyramid.
#include "cull/visibility.glsl"
#include "planets/patches/points.glsl"

layout(local_size_x = PATCH_GROUP_SIZE) in;
layout(constant_id = 2) const bool HORIZON = true;

uniform Span { uint first_leaf; uint leaf_count; };
buffer Visible { uint visible[]; };  // A bit for each leaf of the span.
buffer Tallies { Tally tally; };

const float ROUNDING = 1e-6;  // Of a position, for each metre from the eye.

// Horizon culling. It compares angles at the planet's centre, each estimated conservatively.
bool is_past_horizon(Patch piece, Globe globe, float top) {
    float chord = distance(piece.anchor, globe.up);
    float from_eye = chord + chord * chord * chord / 24.0;
    float seen_over = sqrt(2.0 * (top + globe.sunk) / max(globe.radius - globe.sunk, 1.0));
    return from_eye - width_of(piece) > globe.horizon + seen_over;
}

void main() {
    uint number = gl_GlobalInvocationID.x;
    if (number >= leaf_count) return;
    Leaf leaf = leaf_at(first_leaf + number);
    Patch piece = patch_at(leaf.slot);
    Bound bound = bound_at(leaf.slot);
    mat3 axes = box_axes(piece);
    vec3 half_size = bound.half_size + length(leaf.anchor) * ROUNDING;
    mat3 edges = mat3(axes[0] * half_size.x, axes[1] * half_size.y, axes[2] * half_size.z);
    Box box = project(views[0], leaf.anchor + bound.centre, edges);

    bool in_frustum = job.frustum == 0u || meets_frustum(views[0], box);
    bool drawn = in_frustum && !(HORIZON && is_past_horizon(piece, globe_at(piece.planet), bound.top));
    if (drawn && has_pyramid(0u)) drawn = !is_hidden(views[0], box);
    if (in_frustum) atomicAdd(tally.in_frustum, 1u);
    if (drawn) {
        atomicOr(visible[number / 32u], 1u << number % 32u);
        atomicMax(tally.commands, 1u);
        atomicAdd(tally.drawn, 1u);
        atomicAdd(tally.triangles, TRIANGLES);
    }
}
