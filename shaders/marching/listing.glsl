// A thread for each run of words: lists its crossed edges and cells, so that later threads all have work.
// Edges are numbered by their first sample and then by axis.
#include "marching/sums.glsl"
#include "marching/words.glsl"

// A word's crossed edges, and the number of its first with `Word.next_edge` above it.
writeonly buffer Crossings { uvec4 crossings[]; };
writeonly buffer ListedEdges { uint listed_edges[]; };
writeonly buffer ListedCells { uvec2 listed_cells[]; };  // Place and case, and the number of its first triangle.

// The position of a single set bit, from a float's exponent: CPUs have no vector `findLSB`.
uint position_of(uint bit) {
    return (floatBitsToUint(float(int(bit))) >> 23 & 255u) - 127u;
}

uint gather(uvec4 masks, uint bit, uvec4 weights) {
    uvec4 parts = mix(weights, uvec4(0u), equal(masks & bit, uvec4(0u)));
    return parts.x | parts.y | parts.z | parts.w;
}

void list_edges(uint place, uvec3 edges, inout uint next) {
    uint left = any_of(edges);
    if (left != 0u) do {
        uint bit = left & -left;
        uint axis = (edges.x & bit) != 0u ? 0u : (edges.y & bit) != 0u ? 1u : 2u;
        edges &= ~mix(uvec3(0u), uvec3(bit), equal(uvec3(axis), uvec3(0u, 1u, 2u)));
        listed_edges[next++] = place + position_of(bit) | axis << AXIS_SHIFT;
        left = any_of(edges);
    } while (left != 0u);
}

void list_cells(uint place, Word word, inout uint next, inout uint triangle) {
    const uvec4 WEIGHTS = uvec4(1u, 2u, 4u, 8u);
    uint left = any_of(word.triangles);
    if (left != 0u) do {
        uint bit = left & -left;
        uint corners = gather(word.near, bit, WEIGHTS) | gather(word.far, bit, WEIGHTS << 4);
        listed_cells[next++] = uvec2(place + position_of(bit) | corners << PLACE_BITS, triangle);
        triangle += gather(uvec4(word.triangles, 0u), bit, WEIGHTS);
        left ^= bit;
    } while (left != 0u);
}

void main() {
    uint run = gl_GlobalInvocationID.x;
    if (run * RUN_WORDS >= word_count) return;
    uvec3 next = before_run(run);
    uint end = min((run + 1u) * RUN_WORDS, word_count);
    // Of a run that the surface misses, only the last word is ever read: cells number the next word's edges from it.
    uint at = end < word_count && before_run(run + 1u) == next ? end - 1u : run * RUN_WORDS;
    do {
        Word word = read_word(at);
        crossings[at] = uvec4(word.edges, next.x | word.next_edge);
        list_edges(at * WORD_BITS, word.edges, next.x);
        list_cells(at * WORD_BITS, word, next.y, next.z);
    } while (++at < end);
}
