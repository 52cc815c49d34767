// What the surface does in the 32 cells of one word, found for all of them at once.
#include "common/texels.glsl"
#include "marching/grid.glsl"

TEXELS(Masks);

struct Word {
    uvec4 near, far;  // Whether corners 0 to 3, and 4 to 7, of each cell are inside.
    uvec3 edges;      // Whether the edge from each sample along each axis is crossed.
    uvec3 triangles;  // Each cell's number of triangles: the ones, the twos and the fours.
    uint next_edge;   // In its top bit: whether the next word's first edge along x is crossed.
    bool is_wanted;
};

// Cells that the includer wants no triangles in.
uint unwanted_cells(uint word);

uvec4 masks_at(uint word, bool exists) {
    return exists ? texel_of(Masks, min(word, word_count - 1u)) : uvec4(0u);
}

uint all_of(uvec4 bits) {
    return bits.x & bits.y & bits.z & bits.w;
}

// Bit-sliced arithmetic on 32 three-bit counters: add one to, or take two from, those named in `bits`.
uvec3 plus_one(uvec3 sum, uint bits) {
    return sum ^ uvec3(bits, bits & sum.x, bits & sum.x & sum.y);
}

uvec3 minus_two(uvec3 sum, uint bits) {
    return sum ^ uvec3(0u, bits, bits & ~sum.y);
}

// By Euler's formula and the rule for ambiguous faces, a cell has a triangle for each inside corner, less two
// for each face wholly inside, less four if all is inside but two opposite corners.
uvec3 count_triangles(uvec4 near, uvec4 far) {
    uvec3 sum = uvec3(0u);
    [[unroll]] for (int corner = 0; corner < 4; corner++) sum = plus_one(plus_one(sum, near[corner]), far[corner]);
    uvec4 both = near & far, across = near ^ far.wzyx;
    uint has_six = sum.z & sum.y & ~sum.x, is_symmetric = all_of(~across);
    sum = minus_two(minus_two(sum, all_of(near)), all_of(far));
    sum = minus_two(minus_two(sum, both.x & both.y), both.z & both.w);
    sum = minus_two(minus_two(sum, both.x & both.z), both.y & both.w);
    sum.z ^= has_six & is_symmetric;
    return sum & ~all_of(both);
}

Word read_word(uint word) {
    uvec3 start = word_start(word);
    bool is_numbered = start.x >= grid.first_plane && start.x <= grid.end_plane && word < word_count;
    bool has_x = is_numbered && start.x + 1u < grid.size.x, has_y = is_numbered && start.y + 1u < grid.size.y;
    uvec4 own = masks_at(word, is_numbered), x = masks_at(word + plane_words, has_x);
    uvec4 y = masks_at(word + grid.row_words, has_y);
    uvec4 xy = masks_at(word + plane_words + grid.row_words, has_x && has_y);
    uvec2 known = own.zw & x.zw & y.zw & xy.zw;

    Word found;
    found.is_wanted = start.x < grid.end_plane;
    found.near = uvec4(own.x, x.x, y.x, xy.x);
    found.far = uvec4(own.y, x.y, y.y, xy.y);
    found.edges = (own.x ^ uvec3(x.x, y.x, own.y)) & uvec3(x.z, y.z, own.w) & own.z;
    found.next_edge = (own.y ^ x.y) & own.w & x.w & TOP_BIT;
    uint cells = found.is_wanted ? known.x & known.y & ~unwanted_cells(word) : 0u;
    found.triangles = count_triangles(found.near, found.far) & cells;
    return found;
}

uint any_of(uvec3 bits) {
    return bits.x | bits.y | bits.z;
}
