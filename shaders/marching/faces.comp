// A thread for each crossed cell: its triangles.
#include "generated/slab.glsl"
#define MORE_PUSHED Slab slab;
#include "marching/cell.glsl"

writeonly buffer Faces { uvec3 faces[]; };

uint first_vertex = slab.first_vertex;

void on_triangle(uint number, uvec3 vertices) {
    faces[number] = vertices + first_vertex;
}

void main() {
    visit_triangles(min(thread_number(), slab.cells - 1u));  // Spare threads repeat the last: no lane is masked.
}
