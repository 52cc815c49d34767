"""A tile made ready to upload, in whichever process."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from vkcity.render.regions import Packed, pack
from vkcity.world.batches import Batch, Layer
from vkcity.world.estates import Estate
from vkcity.world.particles.sources import Sources
from vkcity.world.tiles.tile import Tile
from vkcity.world.tiles.tiling import Contents, Tiling


class Parcel(NamedTuple):
    parts: list[tuple[Batch, Packed]]  # Only the lamps of a whole tile keep their things.
    estate: Estate | None
    sources: Sequence[Sources]


def make_parcel(tiling: Tiling, tile: Tile) -> Parcel:
    return wrap(tile, tiling.contents(tile))


def wrap(tile: Tile, contents: Contents) -> Parcel:
    parts = []
    for batch in contents.batches:
        for level in batch.levels:
            _ = level.meshes.digest  # It travels with them.
        is_lit = not tile.detail and Layer.POOL in batch.layers
        parts.append(
            (batch if is_lit else replace(batch, things=batch.things[:0].copy()), pack(batch.things))
        )
    return Parcel(parts, contents.estate, contents.sources)
