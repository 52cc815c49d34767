// A thread for each crossed cell: its indices.
#include "terrain/totals.glsl"
#include "marching/cell.glsl"

writeonly buffer Indices { uint indices[]; };

void on_triangle(uint number, uvec3 vertices) {
    [[unroll]] for (uint corner = 0u; corner < 3u; corner++) {
        indices[room.first_index + 3u * number + corner] = vertices[corner];
    }
}

void main() {
    if (thread_number() < totals().y) visit_triangles(thread_number());
}
