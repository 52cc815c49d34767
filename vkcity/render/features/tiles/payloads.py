"""A tile packed for upload, by a worker process or by the main one."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from vkcity.model.instances import Batch, Layer
from vkcity.render.regions import Packed, pack
from vkcity.world.buildings.chunks import BuildingChunk
from vkcity.world.particles.emitters import Emitters
from vkcity.world.tiles.tile import Tile
from vkcity.world.tiles.tiling import TileContents, Tiling


class TilePayload(NamedTuple):
    parts: list[tuple[Batch, Packed]]  # Only the lamps of a whole tile keep their instances.
    chunk: BuildingChunk | None
    emitters: Sequence[Emitters]


def make_payload(tiling: Tiling, tile: Tile) -> TilePayload:
    return wrap(tile, tiling.contents(tile))


def wrap(tile: Tile, contents: TileContents) -> TilePayload:
    parts = []
    for batch in contents.batches:
        for level in batch.levels:
            _ = level.meshes.digest  # Cached now, so that it is pickled with the meshes.
        is_lit = not tile.detail and Layer.POOL in batch.layers
        kept = batch if is_lit else replace(batch, instances=batch.instances[:0].copy())
        parts.append((kept, pack(batch.instances)))
    return TilePayload(parts, contents.chunk, contents.emitters)
