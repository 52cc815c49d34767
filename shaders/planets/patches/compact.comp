// Packs the leaves that culling left, in their order, and makes them the instances of one draw.
#include "generated/draw_lists.glsl"
#include "planets/patches/pool.glsl"

layout(local_size_x = PATCH_GROUP_SIZE) in;

uniform Span { uint first_leaf; uint leaf_count; };
readonly buffer Visible { uint visible[]; };  // A bit for each leaf of the span.
writeonly buffer Survivors { uint survivors[]; };
writeonly buffer Commands { DrawCommand command; };
readonly buffer Tallies { Tally tally; };

void main() {
    uint number = gl_GlobalInvocationID.x, word = number / 32u, bit = 1u << number % 32u;
    if (number == 0u) command = DrawCommand(3u * TRIANGLES, tally.drawn, 0u, 0u, 0u);
    if (number >= leaf_count || (visible[word] & bit) == 0u) return;
    int place = bitCount(visible[word] & bit - 1u);
    for (uint earlier = 0u; earlier < word; earlier++) place += bitCount(visible[earlier]);
    survivors[place] = first_leaf + number;
}
