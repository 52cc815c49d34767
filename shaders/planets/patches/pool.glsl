// The pool of patches. A patch is a square of CELLS + 1 points a side, placed from its anchor on the sphere.
#include "generated/patches.glsl"

layout(constant_id = 1) const int CELLS = 16;
const uint TRIANGLES = uint(2 * (CELLS + 2) * (CELLS + 2));  // Of a patch with its skirt.
const int SIDE = CELLS + 1;
const float SKIRT_DEPTH = 0.5;  // Cells. Skirts close the pinholes that rounding leaves between patches.

int point_index(uint slot, ivec2 grid) {
    return (int(slot) * SIDE + grid.y) * SIDE + grid.x;
}

// For a patch's even points, the same point of its parent. A root stands in for its own parent.
int parent_index(Patch piece, ivec2 grid) {
    ivec2 corner = ivec2(piece.quarter & 1u, piece.quarter >> 1) * CELLS;
    return point_index(piece.parent, piece.level == 0u ? grid : (corner + grid) >> 1);
}

// In radii.
float width_of(Patch piece) {
    return ROOT_SIZE / float(1u << piece.level);
}

// From the anchor to the ground. `on_sphere` is from the anchor too, and all are in metres.
vec3 raised(Patch piece, Globe globe, vec3 on_sphere, float height) {
    return on_sphere + (piece.anchor + on_sphere / globe.radius) * height;
}

float surface_height(Globe globe, float height) {
    return max(height, globe.lowest);
}

float skirt_depth(Patch piece, Globe globe) {
    return width_of(piece) * globe.radius * SKIRT_DEPTH / float(CELLS);
}
