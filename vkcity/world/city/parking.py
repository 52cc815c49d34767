"""Parked cars: along the kerbs, and in the bays that `road.glsl` paints on car parks."""

import numpy as np

from vkcity.arrays import Mask, Records
from vkcity.model.instances import Batch
from vkcity.model.plane import clearance, sides, unit
from vkcity.model.polygons import spread
from vkcity.util.hashing import derive, uniform
from vkcity.world.city.zoning import RURAL, Land
from vkcity.world.ground.covers import KERB_HEIGHT
from vkcity.world.props.cars import cars
from vkcity.world.roads import sections
from vkcity.world.roads.network import RoadNetwork
from vkcity.world.roads.sections import AISLE, BAY_DEPTH, BAY_WIDTH

KERB_BAY = 6.2
KERB_SLACK = 0.4  # How far a car may stand from the middle of its bay.
KERB_CLEARANCE = sections.STOP_LINE + 2.0
KERB_TAKEN = (0.3, 0.8)  # The least and the greatest share of one kerb's bays.
BAYS_TAKEN = 0.55


def parked_cars(roads: RoadNetwork, all_blocks: Records, edges: Mask, blocks: Records) -> list[Batch]:
    """The cars parked along the chosen edges, and in the car parks among `blocks`."""
    return [_along_kerbs(roads, all_blocks, edges), _in_bays(blocks[blocks["land"] == Land.CAR_PARK])]


def _along_kerbs(roads: RoadNetwork, blocks: Records, which: Mask) -> Batch:
    edges = roads.edges
    in_town = (edges["blocks"] >= 0) & ~np.isin(blocks["land"][edges["blocks"]], RURAL)
    edge, side = np.nonzero((which & edges["parking"] & ~edges["bridge"])[:, None] & in_town)
    heading, (start, end) = roads.headings[edge] * (2 * side - 1), roads.mouths[edge].T
    middle = (start + end) / 2 + 1j * heading * (edges["width"][edge] - sections.PARKING_WIDTH) / 2
    counts = (np.abs(end - start) - 2 * KERB_CLEARANCE) // KERB_BAY
    seeds = derive(edges["id"][edge], "cars", side)
    kerb, number = spread(counts.clip(0))
    ids = derive(seeds[kerb], number)
    taken = uniform(ids, "taken") < uniform(seeds, "busy", *KERB_TAKEN)[kerb]
    kerb, number, ids = kerb[taken], number[taken], ids[taken]
    along = (number - (counts[kerb] - 1) / 2) * KERB_BAY + uniform(ids, "slack", -KERB_SLACK, KERB_SLACK)
    return cars(middle[kerb] + heading[kerb] * along, roads.side * heading[kerb], 0, ids)


def _in_bays(blocks: Records) -> Batch:
    """Rows run along a block's first side: bays, an aisle, bays, and so on."""
    quads = blocks["inner"]
    heading, lengths = unit(sides(quads)[:, 0]), np.abs(sides(quads))
    period = 2 * BAY_DEPTH + AISLE
    columns = (lengths[:, ::2].max(axis=1) // BAY_WIDTH).astype(np.intp)
    block, number = spread(columns * 2 * np.ceil(lengths[:, 1::2].max(axis=1) / period))
    row, column = np.divmod(number, columns[block])
    depth = row // 2 * period + row % 2 * (BAY_DEPTH + AISLE) + BAY_DEPTH / 2
    points = quads[block, 0] + heading[block] * ((column + 0.5) * BAY_WIDTH + 1j * depth)
    ids = derive(blocks["id"][block], "bay", number)
    fits = clearance(quads[block], points).min(axis=1) > BAY_DEPTH * 0.6
    taken = fits & (uniform(ids, "taken") < BAYS_TAKEN)
    return cars(points[taken], (1j * heading[block] * (2 * (row % 2) - 1))[taken], KERB_HEIGHT, ids[taken])
