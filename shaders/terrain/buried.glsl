// A cell is buried if all eight of its corners are inside one other solid. That solid is meshed on the same
// lattice, so it has no triangle in the cell and its mesh holds the whole of it: no gap can be bridged.
// Cells on either side of the chunk's border stay, since a mesh sinks into its solid there and may lay them bare.
#include "generated/bricks.glsl"

uint unwanted_cells(uint word) {
    const uint FIRST = 2u, INNER_CELLS = CHUNK_CELLS - 2u;
    uvec3 start = word_start(min(word, word_count - plane_words - 1u));
    uint number = start.x / BRICK_PLANES, buried = 0u;
    bool is_inner = start.x % BRICK_PLANES - FIRST < INNER_CELLS && start.y - FIRST < INNER_CELLS;
    Brick brick = brick_at(number);
    for (uint other = brick.first_sibling; other < brick.end_sibling; other++) {
        uint same = word + (other - number) * BRICK_PLANES * BRICK_SAMPLES;
        uvec4 inside = masks_at(same, is_inner) & masks_at(same + 1u, is_inner)
                     & masks_at(same + plane_words, is_inner) & masks_at(same + plane_words + 1u, is_inner);
        buried |= inside.x & inside.y;
    }
    return buried & (1u << INNER_CELLS) - 1u << FIRST;
}
