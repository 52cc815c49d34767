"""Grassy slopes against the walls of ramps on level ground, as high as there is room for."""

from collections.abc import Iterator

import numpy as np
import shapely

from vkcity.arrays import Floats, Indices
from vkcity.formats.scenery import Cover
from vkcity.model.materials import Label
from vkcity.world.ground.covers import GARDEN, SHEET_HEIGHT
from vkcity.world.maps.features import WIDTHS, MapFeatures, MapLayer, as_points
from vkcity.world.maps.roads.stretches import as_lines
from vkcity.world.maps.structures.kerbs import Beside, caps, sweep
from vkcity.world.maps.structures.masonry import Masonry
from vkcity.world.maps.structures.pieces import PARAPET_WIDTH, Pieces
from vkcity.world.maps.structures.plates import ONE_DECK, SURROUNDINGS, PieceForm, as_polygons
from vkcity.world.maps.structures.quads import Quads

BATTER = 1.7  # Metres out for each metre down.
NARROWEST, LOWEST = 2.0, 0.5
BERM = 2.0  # Left level before whatever limits a slope.


class Embankments:
    def __init__(self, masonry: Masonry, features: MapFeatures, water: MapLayer) -> None:
        self._pieces = pieces = masonry.pieces
        runs = masonry.runs.take(
            (masonry.beside == Beside.NOTHING) & (pieces.form[masonry.runs.piece] == PieceForm.WALLED)
        )
        toe = pieces.ground + SHEET_HEIGHT
        is_high = (pieces.heights - pieces.ground > LOWEST) & (not pieces.uneven)
        vertex = np.unique(runs.vertices[is_high[runs.vertices]])
        widths = np.zeros(len(toe))
        wanted = np.minimum(BATTER * (pieces.heights - toe)[vertex], SURROUNDINGS - 2 * BERM)
        room = _room(pieces, vertex, wanted + BERM, features, water) - BERM
        widths[vertex] = np.where(room < np.minimum(wanted, NARROWEST), 0, np.minimum(room, wanted))

        self._runs = runs = runs.take(widths[runs.vertices].max(axis=1) > 0)
        wall, width, low = (
            runs.at_ends(pieces.margin) + PARAPET_WIDTH,
            runs.at_ends(widths),
            runs.at_ends(toe),
        )
        self._section = (wall, low), (wall, low + width / BATTER), (wall + width, low), (wall, low)
        corners = np.hstack([runs.place(pieces, wall), runs.place(pieces, wall + width)[:, ::-1]])
        self.footprints = as_polygons(corners)

    def quads(self) -> Iterator[Quads]:
        """The slopes, and the wing walls at which they end."""
        yield Quads(*sweep(self._pieces, self._runs, *self._section[1:3]), GARDEN, Label.GROUND)
        yield Quads(*caps(self._pieces, self._runs, *self._section))


def _room(pieces: Pieces, vertex: Indices, most: Floats, features: MapFeatures, water: MapLayer) -> Floats:
    """The metres out from the wall at each vertex that are free of buildings, water and lower ways."""
    offsets = (pieces.margin[vertex] + PARAPET_WIDTH)[:, None] + most[:, None] * (0, 1)
    ends = pieces.points[vertex, None] + pieces.outward[vertex, None] * offsets
    rays, starts, room = as_lines(ends), as_points(ends[:, 0]), most.copy()
    ray, piece = shapely.STRtree(pieces.paved).query(rays, "intersects")
    is_lower = (pieces.middles[piece, 1] < pieces.heights[vertex[ray]] - ONE_DECK) | (
        pieces.form[piece] == PieceForm.AT_GRADE
    )
    np.minimum.at(room, ray[is_lower], shapely.distance(starts[ray[is_lower]], pieces.paved[piece[is_lower]]))
    paved = np.append(features.of_ways(*WIDTHS)[0], features.of_cover(Cover.CAR_PARK))
    for layer in (features.footprints, water, MapLayer(paved)):
        shape, ray = shapely.STRtree(rays).query(layer.shapes, "intersects")
        np.minimum.at(room, ray, shapely.distance(starts[ray], layer.shapes[shape]))
    return room
