// A thread for each run of words: counts its crossed edges, its cells with triangles, and those triangles.
#include "marching/words.glsl"

writeonly buffer RunSums { uvec4 run_sums[]; };

void main() {
    uint run = gl_GlobalInvocationID.x;
    if (run >= run_sums.length()) return;
    uvec4 sums = uvec4(0u);
    uint at = 0u;
    [[dont_unroll]] do {
        Word word = read_word(run * RUN_WORDS + at);
        uint edges = ones(word.edges.x) + ones(word.edges.y) + ones(word.edges.z);
        uint triangles = ones(word.triangles.x) + 2u * ones(word.triangles.y) + 4u * ones(word.triangles.z);
        sums += uvec4(edges, ones(any_of(word.triangles)), triangles, word.is_wanted ? edges : 0u);
    } while (++at < RUN_WORDS);
    run_sums[run] = sums;
}
