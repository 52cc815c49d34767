"""The lining: the inner face of a floor's outer walls, in each room's own material."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from vkcity.arrays import Floats
from vkcity.model.meshes import Meshes
from vkcity.model.polygons import Polygons
from vkcity.world.interiors.core import HALF_WALL
from vkcity.world.interiors.floors import FloorPlan
from vkcity.world.interiors.sheets import Rects, sheet_meshes
from vkcity.world.interiors.windows import Openings

OVERLAP = 0.001  # Metres by which sheets cross at a corner, so that rounding opens no crack.
STRAIGHT = 0.3  # The sine of the least turn at which walls of two thicknesses are mitred.
LONGEST_MITRE = 1.0
MOST_OF_PIER = 0.9  # The share of a pier that a mitre may take: a pane must lie wholly within its sheet.
AT_CORNER = 1e-5  # Of an edge's length.


class Lining(NamedTuple):
    """Upright sheets from `left` to `right`, which are N x 2 points in the building's frame."""

    left: Floats
    right: Floats
    meshes: Meshes


def line(
    layout: FloorPlan, holes: Openings, materials: NDArray[np.uint32], thickness: float, rise: float
) -> Lining:
    """A sheet for each edge, and one across each step from a thick wall to a thin one in line with it."""
    edges, outline = layout.shell.edges, layout.shell.outline
    lengths, inward = outline.lengths, -outline.normals
    depths = np.where([edge.bays for edge in edges], thickness, HALF_WALL)
    start, end, stepped = _mitres(outline, depths, holes)
    along = outline.edges / lengths[:, None]
    left, right = (outline.points + inward * depths[:, None] + along * at[:, None] for at in (start, end))

    def across(sheets: NDArray, shares: NDArray) -> NDArray:
        return (shares * lengths[sheets, None] - start[sheets, None]) / (end - start)[sheets, None]

    panes = holes.bounds / rise
    panes[:, ::2] = across(holes.edges, holes.bounds[:, ::2])
    places = {edge.number: place for place, edge in enumerate(edges)}
    sheets = np.array([places[rim.edge.number] for rim in layout.rims])
    shares = np.array([(rim.edge.share(rim.start), rim.edge.share(rim.end)) for rim in layout.rims])
    spans = np.where(np.abs(shares - (0, 1)) < AT_CORNER, (0, 1), across(sheets, shares).clip(0, 1))
    colours = materials[[rim.room for rim in layout.rims]]

    steps = np.flatnonzero(stepped[sheets] & (shares[:, 0] < AT_CORNER))
    spans = np.concatenate([spans, np.tile((0, 1), (len(steps), 1))])
    walls = Rects(
        np.concatenate([sheets, len(edges) + np.arange(len(steps))]),
        np.insert(spans, (1, 2), (0, 1), axis=1),
        np.concatenate([colours, colours[steps]]),
    )
    return Lining(
        np.concatenate([left, right[outline.preceding[sheets[steps]]]]),
        np.concatenate([right, left[sheets[steps]]]),
        sheet_meshes(len(edges) + len(steps), walls, Rects(holes.edges, panes)),
    )


def _mitres(outline: Polygons, depths: Floats, holes: Openings) -> tuple[NDArray, NDArray, NDArray]:
    """How far along each edge its sheet starts and ends, and whether it starts with a step."""
    lengths, before = outline.lengths, outline.preceding
    ways = outline.normals @ (1, 1j)
    turns = ways / ways[before]
    stepped = (np.abs(turns.imag) < STRAIGHT) & (depths != depths[before])
    sine = np.where(stepped | (np.abs(turns.imag) < AT_CORNER), np.inf, turns.imag)
    cuts = np.array([depths[before] - depths * turns.real, depths - depths[before] * turns.real]) / sine
    cuts[1] = cuts[1, outline.following]
    piers = np.full(len(lengths), 0.5)
    np.minimum.at(piers, holes.edges, np.minimum(holes.bounds[:, 0], 1 - holes.bounds[:, 2]))
    start, end = np.clip(cuts, -LONGEST_MITRE, MOST_OF_PIER * piers * lengths) - OVERLAP
    return start, lengths - end, stepped
