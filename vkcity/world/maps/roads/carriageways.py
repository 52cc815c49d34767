"""The surface of a map's roads, with heights: a quad for each stretch, and the triangles that join them."""

from typing import NamedTuple

import numpy as np
import shapely

from vkcity.arrays import Floats, Geometries, Indices, Mask, Records
from vkcity.model.plane import Points, cross, dot, from_pairs, lerp, lift
from vkcity.world.maps.roads.junctions import BEND_SETBACK, TAPER
from vkcity.world.maps.roads.stretches import PARALLEL, as_strips, headings_of, lengths_of, network_of
from vkcity.world.roads.network import NEARLY_STRAIGHT, Arms
from vkcity.world.roads.sections import Road

SHARPEST_MITRE = np.radians(50)  # A sharper bend is paved as a junction is.
CORNER_CUT = 2.1  # Metres of asphalt across the corner where two kerbs would meet.
OUTER_CORNER = 1.15  # How far the outside of a sharp bend reaches, in half widths.
SLIVER = 0.01  # Square metres.
MOUTH_CORNERS = np.array([(0, 3), (2, 1)])  # Of a quad, at each end: left and right as seen from the node.


class Carriageways(NamedTuple):
    setbacks: Floats  # N x 2: from each node to the stretch's quad; 0 where the next quad follows at once.
    corners: Floats  # N x 4 x 3, wound as outlines are: along the left side first. Level across.
    junctions: Floats  # T x 3 x 3: triangles that share the quads' corners, wound likewise.
    junction_stretch: Indices  # The stretch that each triangle adjoins,
    junction_node: Indices  # and its node.
    is_open: Mask  # N x 2: whether a slip road runs into its left side, and its right.

    def outlines(self, stretches: Records) -> tuple[Geometries, Indices]:
        """Convex polygons that cover the quads and the junctions, and the stretch that each belongs to.

        A junction belongs to the arm that is most like a street.
        """
        strips = np.asarray(shapely.polygons(self.corners[..., ::2]))
        crushed = self.setbacks.sum(axis=1) > lengths_of(stretches) - BEND_SETBACK
        strips[crushed] = as_strips(stretches["ends"][crushed], stretches["width"][crushed])
        own = stretches[self.junction_stretch]
        order = np.lexsort((own["kind"] == Road.MOTORWAY, own["tunnel"] | own["bridge"], self.junction_node))
        _, first, node = np.unique(self.junction_node[order], return_index=True, return_inverse=True)
        rims = shapely.linestrings(self.junctions[order][..., ::2].reshape(-1, 2), indices=node.repeat(3))
        stretch = np.append(np.arange(len(strips)), self.junction_stretch[order[first]])
        return shapely.convex_hull(np.append(strips, np.asarray(rims))), stretch


def lay_carriageways(stretches: Records) -> Carriageways:
    """A road runs on unbroken through its slight bends, and a motorway past its slip roads."""
    slip, trunk, major = _slip_roads(stretches)
    apart = stretches.copy()
    apart["nodes"][slip // 2, slip % 2] = stretches["nodes"].max(initial=0) + 1 + np.arange(len(slip))
    arms, half = network_of(apart).arms, stretches["width"] / 2
    own, other, degree = half[arms.edge], half[arms.edge[arms.following]], np.bincount(arms.node)[arms.node]
    turn = np.angle(-arms.heading / arms.heading[arms.following])
    skew, setback = own * np.tan(turn.clip(-2, 2) / 2), stretches["setbacks"][arms.edge, arms.end]
    taper = np.abs(skew) + 2 * TAPER * np.abs(own - other) + BEND_SETBACK
    setback = np.where(np.isin(arms.half, (trunk, major)), np.minimum(taper, setback), setback)
    fits = (
        (degree == 2)
        & (np.abs(own - other) < 1e-3)
        & (np.abs(turn) < SHARPEST_MITRE)
        & (np.abs(skew) <= setback)
    )
    mitred = fits & fits[arms.following]
    setback, skew = setback * ~mitred, skew * mitred

    start, heights = stretches["ends"][arms.edge, arms.end], stretches["heights"].ravel()
    height = lerp(heights[arms.half], heights[arms.half ^ 1], setback / lengths_of(stretches)[arms.edge])
    mouths = lift(
        start[:, None] + arms.heading[:, None] * (setback[:, None] + (1j * own + skew)[:, None] * (-1, 1)),
        height[:, None],
    )
    setbacks, corners = np.zeros((len(stretches), 2)), np.zeros((len(stretches), 4, 3))
    setbacks[arms.edge, arms.end], corners[arms.edge[:, None], MOUTH_CORNERS[arms.end]] = setback, mouths

    fanned = ~mitred & (degree > 1)
    fans = _fans(arms, mouths, lift(start, heights[arms.half]), own)[fanned]
    gores, is_right = _gores(stretches, corners, slip, trunk, major)
    triangles, halves = (
        np.concatenate([fans, gores]).reshape(-1, 3, 3),
        np.append(arms.half[fanned], slip).repeat(3),
    )
    sides = from_pairs((triangles[:, 1:] - triangles[:, :1])[..., ::2])
    kept = cross(*sides.T) > 2 * SLIVER  # Those that are inside out lie under their neighbours.
    is_open = np.zeros((len(stretches), 2), bool)
    is_open[major // 2, is_right ^ major % 2] = True
    halves = halves[kept]
    return Carriageways(
        setbacks, corners, triangles[kept], halves // 2, stretches["nodes"].ravel()[halves], is_open
    )


def _slip_roads(stretches: Records) -> tuple[Indices, Indices, Indices]:
    """Half-edges from each fork of a motorway: the lesser branch, the trunk and the greater branch."""
    arms = network_of(stretches).arms
    three = arms.half[np.bincount(arms.node)[arms.node] == 3].reshape(-1, 3)
    own = stretches[three // 2]
    leaving = headings_of(stretches)[three // 2] * (1 - 2 * (three % 2))
    rank = own["width"] + 100 * ~own["link"] + 1000 * (dot(leaving, leaving.sum(axis=1, keepdims=True)) < 0)
    order = np.argsort(rank, axis=1, kind="stable")
    three, leaving = (np.take_along_axis(each, order, axis=1) for each in (three, leaving))
    forks = (dot(leaving[:, :2], leaving[:, 2:]) < -np.cos(PARALLEL)).all(axis=1)
    slip, major, trunk = three[forks & (own["kind"] == Road.MOTORWAY).all(axis=1)].T
    return slip, trunk, major


def _fans(arms: Arms, mouths: Floats, middles: Floats, half_widths: Floats) -> Floats:
    """For each arm, three triangles from its node: to its mouth, and round the corner to the next mouth."""
    heading, after = arms.heading, arms.heading[arms.following]
    right, left = mouths[:, 1], mouths[arms.following, 0]
    start, end = from_pairs(right[:, ::2]), from_pairs(left[:, ::2])
    angle, chord = np.angle(after / heading) % (2 * np.pi), (start + end) / 2
    sine = np.where(np.abs(np.sin(angle)) > 1e-3, np.sin(angle), np.inf)
    # From the two mouths to where their kerbs would meet.
    back, on = cross(start - end, after) / sine, cross(start - end, heading) / sine
    kerbs = start - heading * back
    corner: Points = lerp(kerbs, chord, np.minimum(CORNER_CUT / np.abs(chord - kerbs).clip(1e-6), 1))
    outside = from_pairs(middles[:, ::2]) + heading * np.exp(0.5j * angle) * OUTER_CORNER * half_widths
    kinds = [(angle < NEARLY_STRAIGHT) & (back > 0) & (on > 0), angle > 2 * np.pi - NEARLY_STRAIGHT]
    between = lift(np.select(kinds, [corner, outside], chord), (right + left)[:, 1] / 2)
    return _fan(middles, mouths[:, 0], right, between, left)


def _gores(
    stretches: Records, corners: Floats, slip: Indices, trunk: Indices, major: Indices
) -> tuple[Floats, Indices]:
    """For each slip road, three triangles from the side of its motorway to its mouth.

    Also returns 1 where it is on the right of the greater branch, as seen from the node, and 0 on the left.
    """

    def corner(half: Indices, side: Indices) -> Floats:
        return corners[half // 2, MOUTH_CORNERS[half % 2, side]]

    leaving = (headings_of(stretches)[:, None] * (1, -1)).ravel()
    side = (cross(leaving[major], leaving[slip]) > 0).astype(np.intp)
    near, far, inner = corner(major, side), corner(major ^ 1, 1 - side), corner(slip, 1 - side)
    along, offset = (from_pairs((each - near)[:, ::2]) for each in (far, inner))
    abreast = lerp(near, far, (dot(offset, along) / dot(along, along).clip(1e-6)).clip(0, 1)[:, None])
    gores = _fan(corner(trunk, 1 - side), near, abreast, inner, corner(slip, side))
    return np.where(side[:, None, None, None], gores, gores[:, :, ::-1]), side


def _fan(middle: Floats, *rim: Floats) -> Floats:
    """N x T x 3 x 3 triangles from each middle to neighbours on its rim."""
    points = np.stack(rim, axis=1)
    return np.stack(np.broadcast_arrays(middle[:, None], points[:, :-1], points[:, 1:]), axis=2)
