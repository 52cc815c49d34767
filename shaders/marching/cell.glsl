// The triangles of a listed cell. Each corner of one is the number of a crossed edge, found by counting bits.
#include "common/texels.glsl"
#include "marching/grid.glsl"

TEXELS(Crossings);
TEXELS(ListedCells);
TEXELS(Cases);

void on_triangle(uint number, uvec3 vertices);

uvec4 crossings_at(uint place) {
    return texel_of(Crossings, place / WORD_BITS);
}

// The numbers of a sample's edges along x, y and z, and of the next sample's first.
uvec4 edges_from(uvec4 word, uint bit) {
    uvec3 earlier = word.xyz & (bit - 1u), own = min(word.xyz & bit, 1u);
    uint first = (word.w & ~TOP_BIT) + ones(earlier.x ^ earlier.y ^ earlier.z)
               + 2u * ones(earlier.x & earlier.y | earlier.z & (earlier.x | earlier.y));
    return first + uvec4(0u, own.x, own.x + own.y, own.x + own.y + own.z);
}

// Indexing an array is slow on lavapipe.
uint pick(uvec4 first, uvec4 second, uvec4 third, uint edge) {
    uvec4 four = mix(mix(first, second, bvec4((edge & 4u) != 0u)), third, bvec4((edge & 8u) != 0u));
    uvec2 two = mix(four.xy, four.zw, bvec2((edge & 2u) != 0u));
    return (edge & 1u) != 0u ? two.y : two.x;
}

void visit_triangles(uint number) {
    uvec4 pair = texel_of(ListedCells, number >> 1);
    uvec2 listed = (number & 1u) != 0u ? pair.zw : pair.xy;
    uint place = listed.x & PLACE_MASK, corners = listed.x >> PLACE_BITS;
    uint on_x = plane_words * WORD_BITS, on_y = grid.row_words * WORD_BITS;
    uint bit = 1u << (place & BIT_MASK);
    uvec4 x_word = crossings_at(place + on_x), x = edges_from(x_word, bit);
    uvec4 own = edges_from(crossings_at(place), bit), y = edges_from(crossings_at(place + on_y), bit);
    uint xy = edges_from(crossings_at(place + on_x + on_y), bit).z;
    uint xz = x.w + min((x_word.x >> 1 | x_word.w & TOP_BIT) & bit, 1u);
    uint z = own.w + ((corners >> 4 ^ corners >> 5) & 1u);
    // In the order of EDGES in cases.py.
    uvec4 first = uvec4(own.xyz, x.y), second = uvec4(x.z, y.x, y.z, xy), third = uvec4(own.w, z, xz, y.w);

    uvec4 table = texel_of(Cases, corners);
    uint at = 0u;
    do {  // A listed cell has a triangle.
        uint edges = (at < 2u ? table.x : at < 4u ? table.y : table.z) >> (at & 1u) * 3u * EDGE_BITS;
        on_triangle(listed.y + at, uvec3(pick(first, second, third, edges),
                                         pick(first, second, third, edges >> EDGE_BITS),
                                         pick(first, second, third, edges >> 2u * EDGE_BITS)));
    } while (++at < table.w);
}
