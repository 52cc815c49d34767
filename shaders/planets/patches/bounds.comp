// Stores each new patch in its slot, with a box that holds its own shape, its parent's and its skirt.
#include "planets/patches/points.glsl"

layout(local_size_x = PATCH_GROUP_SIZE) in;
layout(push_constant) uniform Push { uint count; };

writeonly buffer FiledPatches { Patch patches[]; };
writeonly buffer FiledBounds { Bound bounds[]; };

const float SLACK = 1.001;

void main() {
    if (gl_GlobalInvocationID.x >= count) return;
    Patch piece = patch_at(gl_GlobalInvocationID.x);
    Globe globe = globe_at(piece.planet);
    mat3 axes = box_axes(piece);
    vec3 low = vec3(globe.radius * 2.0), high = -low;
    float top = globe.lowest, skirt = skirt_depth(piece, globe);
    for (int number = 0; number < SIDE * SIDE; number++) {
        ivec2 grid = ivec2(number % SIDE, number / SIDE);
        vec4 point = point_at(point_index(piece.slot, grid));
        float own = surface_height(globe, point.w);
        float coarse = surface_height(globe, point_at(parent_index(piece, grid & ~1)).w);
        vec3 below = raised(piece, globe, point.xyz, min(own, coarse) - skirt) * axes;
        vec3 above = raised(piece, globe, point.xyz, max(own, coarse)) * axes;
        low = min(low, min(below, above));
        high = max(high, max(below, above));
        top = max(top, max(own, coarse));
    }
    patches[piece.slot] = piece;
    bounds[piece.slot] = Bound(axes * (0.5 * (low + high)), top, (0.5 * SLACK) * (high - low), 0.0);
}
