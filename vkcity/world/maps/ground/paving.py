"""The instances that show a map's ground: land, kerbs, roads, water and quays."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

import numpy as np
import shapely

from vkcity.arrays import Geometries, Seeds
from vkcity.model.faces import Faces
from vkcity.model.instances import Batch
from vkcity.model.materials import Label
from vkcity.model.plane import Points, from_pairs, lift, pairs, seeds_at
from vkcity.util.hashing import derive
from vkcity.util.threads import in_threads
from vkcity.world.buildings.outline_repair import Shape
from vkcity.world.city import parks, river
from vkcity.world.ground import covers
from vkcity.world.ground.covers import ASPHALT_HEIGHT, KERB_HEIGHT
from vkcity.world.ground.ground import Ground
from vkcity.world.ground.surfaces import Surfaces, solid, walls
from vkcity.world.maps.ground.land import Plot
from vkcity.world.maps.ground.surroundings import level_faces, outline_edges, tile_ids, tiled, triangles_of
from vkcity.world.maps.ground.waters import Waters

POND_HEIGHT, WATER_LEVEL = -0.05, -2.6
FINE_UNTIL, KERBS_UNTIL = 900.0, 600.0  # From the middle of a plot.
# Far away, rough outlines lie one over another, far enough apart for the depth buffer.
ROUGH = 3.0
LEAST_FAR_PIECE = 500.0  # Square metres.
FAR_LAYERS = {Label.PAVEMENT: KERB_HEIGHT, Label.GROUND: 0.4, Label.ROAD: 0.65}
GREENS = (int(parks.LAWN), int(covers.GARDEN), int(covers.UNDERGROWTH))
ON_LINE = 1e-3


def plot_batches(plots: Sequence[Plot], seed: Seeds) -> list[Batch]:
    middles = np.array([complex(*plot.box.centroid.coords[0]) for plot in plots])
    ids, anchor = seeds_at(middles, seed), lift(middles, 0)

    def batch(label: Label, name: str, *levels: tuple[list[Faces], float]) -> Batch:
        surfaces = Surfaces(derive(ids, name), [faces for faces, _ in levels])
        return solid(surfaces, label, *(until for _, until in levels), anchor=anchor)

    def each(make: Callable[[Plot], Iterator[Faces]]) -> list[Faces]:
        made = in_threads(lambda plot: list(make(plot)), plots)
        return [faces._replace(group=number) for number, found in enumerate(made) for faces in found]

    return [
        *(
            batch(
                label,
                label.name,
                (each(partial(_fine, label=label)), FINE_UNTIL),
                (each(partial(_rough, label=label)), np.inf),
            )
            for label in FAR_LAYERS
        ),
        batch(Label.PAVEMENT, "kerbs", (each(_kerbs), KERBS_UNTIL)),
        batch(Label.WATER, "ponds", (each(_ponds), np.inf)),
        batch(Label.PAVEMENT, "wharves", (each(_wharves), np.inf)),
    ]


def country_batches(
    cells: Points, waters: Waters, holes: Geometries, seed: Seeds, ground: Ground
) -> list[Batch]:
    """The ground's mesh over these cells but for its holes, and the deep water that is sunk into it."""
    quads, deep = np.asarray(shapely.polygons(pairs(cells))), shapely.MultiPolygon(list(waters.deep.shapes))
    land, shores = (
        triangles_of(shapely.difference(quads, shapely.union_all([deep, *holes]))),
        outline_edges(_wound(deep))[:, ::-1],
    )
    water = level_faces(shapely.intersection(quads, deep), WATER_LEVEL, river.WATER)
    quays = walls(0, shores, WATER_LEVEL + covers.SHEET_HEIGHT, covers.SHEET_HEIGHT, river.QUAY)
    sunk = tiled(water, seed, Label.WATER), tiled(quays, derive(seed, "quays"), Label.PAVEMENT)
    return ground.mesh(land, tile_ids(pairs(land), seed, Label.GROUND)) + ground.stand(sunk)


def _fine(plot: Plot, label: Label) -> Iterator[Faces]:
    yield level_faces(np.empty(0, object), 0, covers.ASPHALT)  # So that no level's list is empty.
    if label == Label.ROAD:
        yield level_faces(plot.road, ASPHALT_HEIGHT, covers.ASPHALT)
    for shape, materials, own, *_ in plot.covers:
        if own == label:
            yield level_faces(shape, KERB_HEIGHT, materials)


def _rough(plot: Plot, label: Label) -> Iterator[Faces]:
    if label == Label.PAVEMENT:
        found = [((plot.land | plot.road).buffer(ROUGH / 100, join_style="mitre") & plot.box, covers.YARD)]
    elif label == Label.ROAD:
        found = [(plot.road, covers.ASPHALT)]
    else:
        greens = [shape for shape, materials, *_ in plot.covers if materials in GREENS]
        found = [(shapely.union_all(greens), covers.GARDEN)]
    for shape, materials in found:
        pieces = shapely.get_parts(shape)
        large: Shape = shapely.multipolygons(pieces[shapely.area(pieces) > LEAST_FAR_PIECE])
        yield level_faces(shapely.make_valid(large.simplify(ROUGH)), FAR_LAYERS[label], materials)


def _kerbs(plot: Plot) -> Iterator[Faces]:
    yield walls(0, _inner_edges(plot.land, plot.box), covers.SHEET_HEIGHT, KERB_HEIGHT, covers.KERB)


def _ponds(plot: Plot) -> Iterator[Faces]:
    yield level_faces(plot.ponds, POND_HEIGHT, parks.POND)


def _wharves(plot: Plot) -> Iterator[Faces]:
    """The walls under land that reaches out over deep water."""
    yield walls(
        0,
        _inner_edges(plot.wharves, plot.box),
        WATER_LEVEL + covers.SHEET_HEIGHT,
        covers.SHEET_HEIGHT,
        river.QUAY,
    )


def _inner_edges(shape: Shape, box: Shape) -> Points:
    """The edges of a shape's outline, without those on the plot's border, where the next plot carries on."""
    edges = outline_edges(_wound(shape))
    middles, (low, high) = edges.mean(axis=1), from_pairs(np.reshape(box.bounds, (2, 2)))
    return edges[np.minimum(pairs(middles - low), pairs(high - middles)).min(axis=1) > ON_LINE]


def _wound(shape: Shape) -> Geometries:
    return shapely.orient_polygons(shapely.get_parts(shape))
