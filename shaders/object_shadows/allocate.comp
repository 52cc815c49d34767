// A thread for each listed instance: unless its volume is hidden, gives it a tile of the atlas and a draw.
// Tiles follow a Z-order curve in the order of their keys, so neither culling nor thread order moves one.
#include "common/texels.glsl"
#include "object_shadows/volume.glsl"

layout(constant_id = 2) const uint ATLAS_SIZE = 1024u;

TEXELS(Keys);
readonly buffer Meshes { Mesh meshes[]; };
buffer Head { VolumeHead head; };
writeonly buffer Allocated { Volume volumes[]; };
writeonly buffer Commands { DrawCommand commands[]; };
buffer Tallies { Tally tally; };

const uint CELLS = ATLAS_SIZE / SMALLEST_TILE * (ATLAS_SIZE / SMALLEST_TILE);

const float PIECE_WIDTHS = 4.0, MOST_PIECES = 16.0;  // A long volume is tested in pieces of so many half widths.

uint of_level[TILE_LEVELS];

// Cuts off the hidden ends of a volume. Returns whether any of it is left.
bool keep_what_shows(inout Volume volume) {
    float span = volume.ends.x - volume.starts.x, first = MOST_PIECES, last = -1.0, number = 0.0;
    float pieces = clamp(floor(span / (PIECE_WIDTHS * max(volume.half_size.x, volume.half_size.y))), 1.0, MOST_PIECES);
    span /= pieces;
    do {
        Volume piece = volume;
        piece.starts += span * number;
        piece.ends = piece.starts + span;
        Box box = volume_box(piece);
        if (meets_frustum(views[0], box) && !is_hidden(views[0], box)) {
            first = min(first, number);
            last = number;
        }
    } while (++number < pieces);
    if (last < pieces - 1.0) volume.ends = volume.starts + span * (last + 1.0);
    volume.starts += span * first;
    volume.ends = max(volume.ends, volume.starts);
    return last >= 0.0;
}

// The area, in smallest tiles, of all tiles from `first_level` up, when none may exceed the level `cap`.
uint cells_from(uint first_level, uint cap) {
    uint cells = 0u;
    [[unroll]] for (uint level = 0u; level < TILE_LEVELS; level++) {
        cells += level >= first_level ? of_level[level] << 2u * min(level, cap) : 0u;
    }
    return cells;
}

uint keys_before(uint key, uint listed) {
    uvec4 before = uvec4(0u);
    for (uint first = 0u; first < listed; first += 4u) {
        before += uvec4(lessThan(texel_of(Keys, first >> 2), uvec4(key)))
                & uvec4(lessThan(first + uvec4(0u, 1u, 2u, 3u), uvec4(listed)));
    }
    return before.x + before.y + before.z + before.w;
}

uvec2 along_z_curve(uint cell) {
    uvec2 bits = uvec2(cell, cell >> 1) & 0x55555555u;
    bits = (bits | bits >> 1) & 0x33333333u;
    bits = (bits | bits >> 2) & 0x0F0F0F0Fu;
    bits = (bits | bits >> 4) & 0x00FF00FFu;
    return (bits | bits >> 8) & 0x0000FFFFu;
}

void main() {
    uint at = gl_GlobalInvocationID.x, listed = head.listed, unused;
    if (at >= listed) return;
    uint key = texel_of(Keys, at >> 2)[at & 3u], place = key & (1u << LEVEL_SHIFT) - 1u;
    Region region = region_at(place / REGION_SIZE);
    uint index = region.first_instance + place % REGION_SIZE;
    Instance instance = instance_at(index);
    Volume volume = volume_of(region, instance, unused);
    if (has_pyramid(0u) && !keep_what_shows(volume)) return;

    // When the atlas is crowded, the largest tiles shrink.
    of_level = head.of_level;
    uint level = LARGEST_LEVEL - (key >> LEVEL_SHIFT), cap = LARGEST_LEVEL;
    while (cap > 0u && cells_from(0u, cap) > CELLS) cap--;
    uint rank = keys_before(key, listed) - cells_from(level + 1u, 0u);
    uint cell = cells_from(level + 1u, cap) + (rank << 2u * min(level, cap));
    if (cell >= CELLS) return;
    volume.corner = vec2(along_z_curve(cell) * SMALLEST_TILE);
    volume.side = float(SMALLEST_TILE << min(level, cap));

    uint slot = atomicAdd(head.allocated, 1u);
    atomicAdd(tally.commands, 1u);
    Mesh mesh = meshes[region.first_mesh + instance.mesh];
    commands[slot] = DrawCommand(mesh.index_count, 1u, mesh.first_index, mesh.first_vertex, index);
    volumes[index] = volume;
}
