"""The road graph, with the junctions, directed lanes and pavements that follow from it."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from vkcity.arrays import Floats, Indices, Mask, Records
from vkcity.model.plane import Points, dot, from_pairs, unit
from vkcity.model.polygons import spread
from vkcity.world.roads import sections
from vkcity.world.roads.lanes import DrivingSide, LaneLinks, Lanes, link

NODE = np.dtype([
    ("id", "u4"),
    ("position", "f8", 2),  # (x, z)
    ("height", "f8"),  # The y of the road there.
    ("district", "i8"),  # One of those that it touches.
    ("signalled", "?"),
    ("border", "?"),  # A dead end at the edge of a map, where the road runs on in reality.
])  # fmt: skip

EDGE = np.dtype([
    ("id", "u4"),
    ("nodes", "i8", 2),  # It runs straight, at one grade, from the first to the second.
    ("kind", "u1"),  # A Road.
    ("width", "f8"),  # From kerb to kerb.
    ("lanes", "u1", 2),  # How many lead away from each node. A one-way street has a 0.
    ("lane_width", "f8"),
    ("speed", "f8"),  # Its limit, in metres a second.
    ("parking", "?"),  # Along both kerbs.
    ("pavement", "f8"),  # Its width, on each side that has a block.
    ("setbacks", "f8", 2),  # From each node to its mouth, where the junction ends and the carriageway starts.
    ("blocks", "i8", 2),  # On its left and its right; -1 for open country.
    ("layer", "i1"),  # Where edges cross without a node, the one with the higher layer is above.
    ("bridge", "?"),
    ("tunnel", "?"),
    ("roundabout", "?"),
    ("inner", "?"),  # It lies within a junction, however long it is: no car may wait on it.
    ("phase", "u1"),  # At signals, edges of phase 0 (north to south) and of phase 1 take turns.
])  # fmt: skip

NEARLY_STRAIGHT = np.radians(150)  # Between two arms of a junction: no block has a corner there.


class Arms(NamedTuple):
    """Both ends of every edge, junction by junction, and clockwise on the map round each."""

    node: Indices
    half: Indices  # The half-edge that leaves by it.
    edge: Indices
    end: Indices  # 0 or 1.
    heading: Points  # Away from the junction.
    following: Indices  # The next arm of the same junction.


class HalfEdges(NamedTuple):
    """Each edge in both directions. Half-edge h is edge h // 2 from its end h % 2, and h ^ 1 comes back."""

    nodes: Indices  # N x 2: from and to.
    heading: Points
    mouth: Points  # The middle of the carriageway where it starts,
    height: Floats  # and the y there.
    grade: Floats  # Metres up for each metre along.
    lanes: Indices  # How many go its way.
    kerb_block: Indices  # The block on the driving side, or -1.
    kerb_turn: Indices  # The half-edge that is reached by following that kerb through the junction ahead.


@dataclass(frozen=True, eq=False)
class RoadNetwork:
    """A generated city's is connected and has no dead ends. A map's may have dead ends and islands."""

    nodes: Records  # NODE
    edges: Records  # EDGE
    side: DrivingSide = DrivingSide.RIGHT
    level_junctions: bool = False  # Whether edges climb only from mouth to mouth, and not from node to node.

    @cached_property
    def ends(self) -> Points:
        return from_pairs(self.nodes["position"])[self.edges["nodes"]]

    @cached_property
    def headings(self) -> Points:
        return unit(self.ends[:, 1] - self.ends[:, 0])

    @property
    def mouths(self) -> Points:
        """The middle of each carriageway's two ends."""
        return self.ends + self.headings[:, None] * self.edges["setbacks"] * (1, -1)

    @property
    def pavements(self) -> Points:
        """The middle line of the left and of the right pavement of each edge, by edge, side and end."""
        aside = 1j * self.headings * (self.edges["width"] + self.edges["pavement"]) / 2
        return self.mouths[:, None] + (aside[:, None] * (-1, 1))[..., None]

    @cached_property
    def arms(self) -> Arms:
        node, heading = self.edges["nodes"].ravel(), (self.headings[:, None] * (1, -1)).ravel()
        half = np.lexsort((np.angle(heading), node))
        degree = np.bincount(node)
        node, number = spread(degree)
        following = np.arange(len(node)) - number + (number + 1) % degree[node]
        return Arms(node, half, half // 2, half % 2, heading[half], following)

    @cached_property
    def halves(self) -> HalfEdges:
        edges, arms, side = self.edges, self.arms, self.side
        nodes, heights = edges["nodes"][:, [0, 1, 1, 0]].reshape(-1, 2), self.nodes["height"][edges["nodes"]]
        run = np.abs(np.diff(self.mouths if self.level_junctions else self.ends))
        grade = (np.diff(heights) / run * (1, -1)).ravel()
        # Seen from the arm that a car arrives by, the next arm anticlockwise is the first on its right.
        exits, entries = (arms.half, arms.half[arms.following])[::side]
        kerb_turn = np.empty_like(exits)
        kerb_turn[entries ^ 1] = exits
        heading, mouth = (self.headings[:, None] * (1, -1)).ravel(), self.mouths.ravel()
        height = heights.ravel() + grade * edges["setbacks"].ravel() * (not self.level_junctions)
        lanes, kerb_block = edges["lanes"].ravel().astype(np.intp), edges["blocks"][:, ::-side].ravel()
        return HalfEdges(nodes, heading, mouth, height, grade, lanes, kerb_block, kerb_turn)

    def height_at(self, half: Indices | int, points: Points) -> Floats:
        """The y of the road abreast of each point, on its half-edge."""
        halves = self.halves
        along = dot(points - halves.mouth[half], halves.heading[half])
        if self.level_junctions:
            along = np.clip(along, 0, np.abs(halves.mouth[half ^ 1] - halves.mouth[half]))
        return halves.height[half] + halves.grade[half] * along

    @cached_property
    def lanes(self) -> Lanes:
        """Every lane, by half-edge and then by number. An edge's lanes are centred on it together."""
        halves = self.halves
        half, number = spread(halves.lanes)
        count, heading = halves.lanes[half], halves.heading[half]
        oncoming, width = halves.lanes[half ^ 1], self.edges["lane_width"][half // 2]
        offset = self.side * (number + 0.5 + (oncoming - count) / 2) * width
        ends = halves.mouth[np.stack([half, half ^ 1])] + 1j * heading * offset
        # Where two junctions overlap, the lane between them is a point.
        start, end = ends = np.where(dot(ends[1] - ends[0], heading) > 0, ends, ends.mean(axis=0))
        slope = self.height_at(half, ends).T, halves.grade[half]
        rules = oncoming == 0, self.edges["roundabout"][half // 2]
        return Lanes(half, halves.nodes[half], number, count - 1, offset, heading, start, end, *slope, *rules)

    def lane_graph(self, edges: Mask) -> tuple[Lanes, LaneLinks]:
        """The lanes of the chosen edges, and the links between those."""
        lanes = self.lanes.take(np.flatnonzero(edges[self.lanes.edge]))
        return lanes, link(lanes, self.side)


def give_sections(edges: Records) -> None:
    """Fill in the usual two-way cross-section for each edge's kind."""
    kind = edges["kind"]
    edges["width"], edges["lanes"] = sections.WIDTH[kind], sections.LANES[kind, None]
    edges["parking"], edges["pavement"] = sections.PARKING[kind], sections.PAVEMENT[kind]
    edges["lane_width"], edges["speed"] = sections.LANE_WIDTH, sections.SPEED[kind]


def corner_setbacks(arms: Arms, half_widths: Floats, sharpest: float = 0.0) -> Floats:
    """For each arm, the metres from its node to the end of its rounded corners with its neighbours."""
    own, other = half_widths[arms.edge], half_widths[arms.edge[arms.following]]
    angle = np.angle(arms.heading[arms.following] / arms.heading) % (2 * np.pi)
    angle = np.where(angle < NEARLY_STRAIGHT, np.maximum(angle, sharpest), np.nan)
    setbacks = np.fmax((other + own * np.cos(angle)) / np.sin(angle), 0)
    of_following = (own + other * np.cos(angle)) / np.sin(angle)
    setbacks[arms.following] = np.fmax(of_following, setbacks[arms.following])
    return setbacks + sections.CORNER_ROUNDING
