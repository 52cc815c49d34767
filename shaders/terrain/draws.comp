// A thread for each brick, and one more: the mesh that culling turns into its draw, and where its output starts.
#include "terrain/totals.glsl"
#include "marching/sums.glsl"

writeonly buffer Meshes { Mesh meshes[]; };
writeonly buffer Starts { uvec2 starts[]; };
writeonly buffer Dispatches { uvec3 dispatches[2]; };

const uint BRICK_RUNS = BRICK_WORDS / RUN_WORDS;

void main() {
    uint number = gl_GlobalInvocationID.x, bricks = grid.size.x / BRICK_PLANES;
    if (number > bricks) return;
    uint fits = uint(totals().x <= room.vertices && 3u * totals().z <= room.indices);
    uvec3 start = before_run(number * BRICK_RUNS);
    starts[number] = uvec2(start.x, 3u * start.z);
    if (number < bricks) {
        uint triangles = before_run((number + 1u) * BRICK_RUNS).z - start.z;
        uvec2 indices = 3u * uvec2(start.z, triangles) * fits;
        meshes[brick_at(number).mesh] = Mesh(room.first_index + indices.x, indices.y, room.first_vertex, 0u);
    } else {
        uvec2 groups = (totals().xy + MARCHING_GROUP_SIZE - 1u) / MARCHING_GROUP_SIZE * fits;
        dispatches = uvec3[](uvec3(groups.x, 1u, 1u), uvec3(groups.y, 1u, 1u));
    }
}
