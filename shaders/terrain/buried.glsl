// A cell is buried if all eight of its corners are inside one other solid. That solid is meshed on the same
// lattice, so it has no triangle in the cell and its mesh holds the whole of it: no gap can be bridged.
// The cells outside the chunk stay, since their vertices are moved.
#include "generated/bricks.glsl"

uint unwanted_cells(uint word) {
    const uint OWN_CELLS = (1u << CHUNK_CELLS) - 1u << 1;
    uvec3 start = word_start(min(word, word_count - plane_words - 1u));
    uint number = start.x / BRICK_PLANES, buried = 0u;
    bool is_own = start.x % BRICK_PLANES - 1u < CHUNK_CELLS && start.y - 1u < CHUNK_CELLS;
    Brick brick = brick_at(number);
    for (uint other = brick.first_sibling; other < brick.end_sibling; other++) {
        uint same = word + (other - number) * BRICK_PLANES * BRICK_SAMPLES;
        uvec4 inside = masks_at(same, is_own) & masks_at(same + 1u, is_own) & masks_at(same + plane_words, is_own)
                     & masks_at(same + plane_words + 1u, is_own);
        buried |= inside.x & inside.y;
    }
    return buried & OWN_CELLS;
}
