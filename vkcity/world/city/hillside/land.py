"""The land inside the pavements that no terrace covers: yards, squares, parks, woods and fields."""

from typing import NamedTuple

import numpy as np
import shapely

from vkcity.arrays import Geometries, Indices, Mask, Records, Seeds
from vkcity.model.plane import Points, from_pairs, pairs, sides, unit
from vkcity.model.triangulation import delaunay
from vkcity.world.city import parks, paving, street_furniture
from vkcity.world.city.hillside.grading import Facets, GradedQuads, cells_of, points_in, subdivide
from vkcity.world.city.zoning import RURAL, Land

SNAP = 1e-4  # Metres.
OVERCUT = 1.0  # Metres by which a strip is cut out past the pavement's edge, so as to leave no sliver.
FIELD_SPACING = 65.0
FOUNTAIN_FLOOR = 9.0 * np.exp(2j * np.pi * np.arange(8) / 8)


class LandCover(NamedTuple):
    """Triangles whose owners are blocks, and the material of each."""

    facets: Facets
    materials: Seeds

    def take(self, which: Mask) -> "LandCover":
        return LandCover(self.facets.take(which), self.materials[which])

    @staticmethod
    def join(*parts: "LandCover") -> "LandCover":
        return LandCover(
            Facets.join([each.facets for each in parts]), np.concatenate([each.materials for each in parts])
        )


def polygons(outlines: Points) -> Geometries:
    return np.asarray(shapely.polygons(pairs(outlines))) if len(outlines) else np.empty(0, object)


def rims(quads: GradedQuads) -> Geometries:
    """The polygon inside each quad's rim, with a point wherever the grade changes."""
    stretches = quads.rim.stretches()
    rings = shapely.linearrings(pairs(stretches.points[:, 0]), indices=stretches.owner // 4)
    return np.asarray(shapely.polygons(rings))


def draped(quads: GradedQuads, quad: Indices, pieces: Geometries, materials: Seeds | int) -> LandCover:
    """Polygons inside the rims of these quads, as triangles on the graded ground."""
    piece, corners = delaunay(pieces)
    points, first, shared = np.unique(from_pairs(corners), return_index=True, return_inverse=True)
    heights = quads.height(quad[piece].repeat(3)[first], points)[shared].reshape(-1, 3)
    facets = Facets(piece, from_pairs(corners), heights).without_slivers()
    return LandCover(facets._replace(owner=quad[facets.owner]), np.full(len(pieces), materials)[facets.owner])


def fitted(outlines: Points, rims: Geometries) -> Geometries:
    """Polygons that have their rims' points along any side that lies on one."""
    return shapely.snap(polygons(outlines), rims, SNAP)


def yards(quads: GradedQuads, blocks: Records, built: Indices, rims: Geometries) -> LandCover:
    """What the strips of lots leave of these blocks."""
    blocks, left = blocks[built], rims[built]
    (start, end, depth), out = np.moveaxis(blocks["strips"], -1, 0), -1j * OVERCUT
    local = np.stack([start + out, end + out, end + 1j * depth, start + 1j * depth], axis=-1)
    strips = blocks["inner"][..., None] + unit(sides(blocks["inner"]))[..., None] * local
    for side, has_lots in enumerate(depth.T > 0):
        left[has_lots] = shapely.difference(left[has_lots], polygons(strips[has_lots, side]))
    return draped(quads, built, left, paving.cover_of(blocks))


def open_land(quads: GradedQuads, blocks: Records, chosen: Indices, rims: Geometries) -> LandCover:
    """All of these blocks, which have no lots. Ponds and fountains lie on level ground."""
    land, covers = blocks["land"][chosen], paving.cover_of(blocks)
    rural, park = chosen[np.isin(land, RURAL)], chosen[land == Land.PARK]
    paved = np.setdiff1d(chosen, np.concatenate([rural, park]))
    field, u, v = subdivide(cells_of(quads.inner[rural], FIELD_SPACING))
    field = rural[field]
    great = parks.is_great(blocks[park])
    return LandCover.join(
        draped(quads, field, fitted(points_in(quads.inner[field], u, v), rims[field]), covers[field]),
        _squares(quads, blocks, paved, rims),
        _parks(quads, blocks, park[great], rims, parks.GREAT),
        _parks(quads, blocks, park[~great], rims, parks.POCKET),
    )


def _squares(quads: GradedQuads, blocks: Records, chosen: Indices, rims: Geometries) -> LandCover:
    has_fountain = street_furniture.has_fountain(blocks[chosen])
    floors, left = quads.inner[chosen[has_fountain]].mean(axis=1)[:, None] + FOUNTAIN_FLOOR, rims[chosen]
    left[has_fountain] = shapely.difference(left[has_fountain], polygons(floors))
    block = np.concatenate([chosen, chosen[has_fountain]])
    cover = draped(quads, block, np.concatenate([left, polygons(floors)]), paving.cover_of(blocks[block]))
    return _levelled(cover, quads, floors)


def _parks(
    quads: GradedQuads, blocks: Records, chosen: Indices, rims: Geometries, design: parks.ParkDesign
) -> LandCover:
    lawns, materials, ponds = parks.layout(blocks[chosen], design)
    block, pond_block = chosen.repeat(np.prod(lawns.shape[1:3])), chosen.repeat(ponds.shape[1])
    dry = draped(quads, block, fitted(lawns.reshape(-1, 4), rims[block]), materials)
    wet = draped(quads, pond_block, polygons(ponds.reshape(-1, 3)), int(parks.POND))
    return _levelled(LandCover.join(dry, wet), quads, np.append(lawns[:, 0], ponds))


def _levelled(cover: LandCover, quads: GradedQuads, points: Points) -> LandCover:
    """The cover with these of its points as high as the middle of their block."""
    block, corners, heights = cover.facets
    triangle, corner = np.nonzero(np.isin(corners, points))
    heights[triangle, corner] = quads.height(block[triangle], quads.inner[block[triangle]].mean(axis=1))
    return cover


def open_edges(facets: Facets) -> Facets:
    """The sides that triangles share with no other, each with its triangle on the right."""
    following = [1, 2, 0]
    # `delaunay` winds triangles the other way round.
    points = np.stack([facets.points[:, following], facets.points], axis=2).reshape(-1, 2)
    heights = np.stack([facets.heights[:, following], facets.heights], axis=2).reshape(-1, 2)
    _, first, counts = np.unique(points.sum(axis=1), return_index=True, return_counts=True)
    return Facets(facets.owner.repeat(3), points, heights).take(first[counts == 1])
