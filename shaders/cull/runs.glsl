// A run is a stretch of consecutive instances that chose the same mesh: one instanced draw.
#include "cull/job.glsl"

layout(local_size_x = CULL_GROUP_SIZE) in;

buffer Work { WorkHead head; WorkItem items[]; };
TEXELS(Chosen);
TEXELS(Meshes);

Mesh mesh_at(uint number) {
    uvec4 words = texel_of(Meshes, number);
    return Mesh(words.x, words.y, words.z, words.w);
}

void on_run(Mesh mesh, uint first_instance, uint count);

// How many clusters each instance of a mesh is drawn as, or 0 if it is drawn whole.
uint clusters_of(Mesh mesh) {
    uint triangles = mesh.index_count / 3u;
    return CULLS_TRIANGLES && triangles >= FEWEST_CULLED ? (triangles + CLUSTER_TRIANGLES - 1u) / CLUSTER_TRIANGLES : 0u;
}

// A bit for each of a listed region's instances that chose otherwise than the one before it.
uvec2 changes_in(uint at, uint count) {
    uvec2 changes = uvec2(0u);
    uint last = NOT_DRAWN;
    for (uint lane = 0u; lane < count; lane += 4u) {
        uvec4 four = texel_of(Chosen, (at * REGION_SIZE + lane) / 4u), lanes = lane + uvec4(0u, 1u, 2u, 3u);
        uvec4 bits = (uvec4(notEqual(four, uvec4(last, four.xyz))) & uvec4(lessThan(lanes, uvec4(count)))) << lanes % 32u;
        changes |= uvec2(lane < 32u, lane >= 32u) * (bits.x | bits.y | bits.z | bits.w);
        last = four.w;
    }
    return changes;
}

// Clears the lowest bit and returns its number, or `otherwise` if there is none.
uint take_lowest(inout uvec2 bits, uint otherwise) {
    uint lowest = bits.x != 0u ? findLSB(bits.x) : bits.y != 0u ? 32u + findLSB(bits.y) : otherwise;
    bits &= bits - uvec2(1u, bits.x == 0u);
    return lowest;
}

void visit_runs(uint at) {
    Region region = region_at(items[at].region);
    uvec2 changes = changes_in(at, region.count);
    uint start = take_lowest(changes, region.count);
    if (start < region.count) do {
        uint end = take_lowest(changes, region.count), place = at * REGION_SIZE + start;
        uint mesh = texel_of(Chosen, place / 4u)[place % 4u];
        if (mesh != NOT_DRAWN) on_run(mesh_at(mesh), region.first_instance + start, end - start);
        start = end;
    } while (start < region.count);
}
