"""The arrows in the lanes before a map's junctions. Each shows the ways that traffic goes from its lane."""

from enum import IntFlag
from functools import cache

import numpy as np
import shapely

from vkcity.arrays import Floats, Indices, Records
from vkcity.model.faces import Faces
from vkcity.model.grouping import pairs_by
from vkcity.model.materials import IN_TUNNEL, ROAD_PAINT_COLOUR, Pattern, pack_material
from vkcity.model.plane import Points, cross, from_pairs, pairs
from vkcity.model.triangulation import delaunay
from vkcity.world.ground.surfaces import slopes
from vkcity.world.maps.roads.stretches import lengths_of
from vkcity.world.roads import signals
from vkcity.world.roads.lanes import ABOUT_TURN, STRAIGHT
from vkcity.world.roads.network import RoadNetwork
from vkcity.world.roads.sections import STOP_LINE, Road

PAINT = pack_material(Pattern.ASPHALT, ROAD_PAINT_COLOUR)
LIFT = 0.01  # Metres over the road.
LENGTH, SHAFT = 4.4, 0.17
TIP = STOP_LINE + 2.0  # From the end of the carriageway.
MOST_INNER_LANES = 4  # In a row, on the way through one junction.
# In metres ahead of the tail, and as imaginary parts to the right. Drivers see them foreshortened.
HEAD = np.array([2.8 - 0.4j, LENGTH, 2.8 + 0.4j])
TURN_SHAFT, TURN_HEAD = np.array([0, 1.0, 1.75 + 0.62j]), np.array([0.9 + 0.6j, 2.7 + 0.6j, 2.0 + 1.1j])


class Exit(IntFlag):
    LEFT = 1
    AHEAD = 2
    RIGHT = 4


def arrow_faces(roads: RoadNetwork, marked: Records) -> Faces:
    """Triangles on one-way streets, slip roads and roads with several lanes each way.

    The group of each is the index of its MARKED stretch.
    """
    lanes, row = roads.lanes, np.full(len(roads.edges), -1)
    chosen = marked["driven"] & ~marked["roundabout"] & ((marked["kind"] != Road.MOTORWAY) | marked["link"])
    row[marked["edge"][chosen]] = np.flatnonzero(chosen)
    room = np.append(lengths_of(marked), 0)[row[lanes.edge]]
    room -= STOP_LINE * signals.has_crossings(roads)[lanes.nodes[:, 0]]
    wanted = (room > TIP + LENGTH) & (lanes.is_one_way | (lanes.outermost > 0))
    wanted &= signals.is_junction(roads)[lanes.nodes[:, 1]] & (signals.standing_room(roads) >= 0)[lanes.edge]
    # An arrow that pointed into a roundabout would be read as a turn across it.
    wanted &= ~np.isin(lanes.nodes[:, 1], lanes.nodes[lanes.roundabout])
    lane = np.flatnonzero(wanted)
    shown, shapes = _shapes()
    arrow, triangle = pairs_by(exits_of(roads, lane), shown)
    own = lanes.take(lane[arrow])
    stretch = row[own.edge]
    tails = marked["ends"][stretch, 1 - own.half % 2] + own.heading * (1j * own.offset - TIP - LENGTH)
    points = tails[:, None] + own.heading[:, None] * shapes[triangle]
    heights = _heights_on(marked["corners"][stretch], points) + LIFT
    return slopes(
        stretch, points, heights, (PAINT | marked["material"][stretch] & IN_TUNNEL).astype(np.uint32)
    )


def exits_of(roads: RoadNetwork, chosen: Indices) -> Indices:
    """For each chosen lane, the Exits by which its cars leave the whole junction ahead."""
    lanes, links = roads.lane_graph(np.ones(len(roads.edges), bool))
    is_inner, found = (signals.standing_room(roads) < 0)[lanes.edge], np.zeros(len(chosen), np.intp)
    start, reached = np.arange(len(chosen)), chosen
    for passed in range(MOST_INNER_LANES + 1):
        way, link = pairs_by(reached, links.source)
        start, reached = start[way], links.target[link]
        angle = np.angle(lanes.heading[reached] / lanes.heading[chosen[start]])
        exits = np.select([angle < -STRAIGHT, angle > STRAIGHT], [Exit.LEFT, Exit.RIGHT], Exit.AHEAD)
        leaves = ~is_inner[reached] | (passed == MOST_INNER_LANES)
        np.bitwise_or.at(found, start, exits * (leaves & (np.abs(angle) < ABOUT_TURN)))
        start, reached = start[~leaves], reached[~leaves]
    return found


@cache
def _shapes() -> tuple[Indices, Points]:
    """The triangles of every arrow: the Exits that each is for, and its T x 3 corners."""

    def outline(shaft: Points, head: Points) -> shapely.Geometry:
        line = shapely.LineString(pairs(shaft)).buffer(SHAFT / 2, cap_style="flat", join_style="mitre")
        return line | shapely.Polygon(pairs(head))

    parts = {
        Exit.LEFT: outline(TURN_SHAFT.conj(), TURN_HEAD.conj()),
        Exit.AHEAD: outline(np.array([0, HEAD.mean()]), HEAD),
        Exit.RIGHT: outline(TURN_SHAFT, TURN_HEAD),
    }
    arrows = [
        shapely.union_all([shape for way, shape in parts.items() if way & exits])
        for exits in range(1, sum(Exit) + 1)
    ]
    arrow, corners = delaunay(np.array(arrows))
    return arrow + 1, from_pairs(corners)


def _heights_on(quads: Floats, points: Points) -> Floats:
    """The y at N x K points on N x 4 x 3 quads, which are drawn with a crease from corner 1 to corner 3."""
    plan, y = from_pairs(quads[..., ::2]), quads[..., 1]
    plan, points, rises = plan - plan[:, 1:2], points - plan[:, 1:2], y - y[:, 1:2]
    crease = plan[:, 3:]
    corner = np.where(cross(crease, points) * cross(crease, plan[:, :1]) > 0, 0, 2)
    third, rise = np.take_along_axis(plan, corner, axis=1), np.take_along_axis(rises, corner, axis=1)
    climb = cross(points, third) * rises[:, 3:] + cross(crease, points) * rise
    return y[:, 1:2] + climb / cross(crease, third)
