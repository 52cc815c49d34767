"""Bridges: all but the road and its pavements, which run on at their own level.

Models are in metres, with X along the bridge, the middle of the river at x = 0 and the road at y = 0.
"""

from enum import IntEnum
from functools import cache

import numpy as np

from vkcity.arrays import Floats, Mask, Seeds
from vkcity.model.builder import Part, faces
from vkcity.model.instances import Batch
from vkcity.model.materials import Label, Pattern, pack_material
from vkcity.model.plane import lift
from vkcity.util.hashing import derive
from vkcity.world.city.lattice import Lattice
from vkcity.world.city.river import HALF_WIDTH, PARAPET_HEIGHT, RIVER_BED, WATER_LEVEL, River
from vkcity.world.ground import covers
from vkcity.world.props.lamps import night_lights
from vkcity.world.props.models import PropModel, beams, boxes
from vkcity.world.roads import sections
from vkcity.world.roads.network import RoadNetwork

HALF_LENGTH = HALF_WIDTH + 7.5  # The river crosses at a slant, so the ends are buried in the banks.
DECK_TOP = covers.SHEET_HEIGHT - 0.1
DECK_BOTTOM = -1.5
PARAPET_WIDTH = 0.7
PARAPET_TOP = PARAPET_HEIGHT + 0.15
ARCHES = 5
ARCH_STEPS = 8
PIER_WIDTH = 3.5
BOW_HEIGHT = 27.0
BOW_STEPS = 14
PYLON_HEIGHT = 78.0
PYLON_AT = 40.0
PYLON_CAP = np.array([1.4, 0.7, 1.4])
STAYS = 7  # On each side of each pylon's leg.
LIGHT_WIDTH = 0.9
LIGHT_ABOVE = np.array([0, 1.5, 0])
LIGHT_COLOUR = 0xCFE4FF

MASONRY = pack_material(Pattern.MATTE, 0x857E70)
CONCRETE = pack_material(Pattern.MATTE, 0x9C9990)
PYLON = pack_material(Pattern.FLOODLIT, 0xE0DCD2)
CABLE = pack_material(Pattern.SIGN, 0x98A6B4)
STEELWORK = pack_material(Pattern.FLOODLIT, 0x9C3A2A)


class BridgeStyle(IntEnum):
    STAYED = 0  # The landmark, on the main avenue.
    MASONRY = 1
    BOWSTRING = 2


def _deck(side: float, finish: Seeds) -> Part:
    parapets = [
        ((-HALF_LENGTH, DECK_BOTTOM, z), (HALF_LENGTH, PARAPET_TOP, z + PARAPET_WIDTH), finish)
        for z in (-side - PARAPET_WIDTH, side)
    ]
    return boxes(
        ((-HALF_LENGTH, DECK_BOTTOM, -side), (HALF_LENGTH, DECK_TOP, side), covers.ASPHALT), *parapets
    )


def _piers(xs: Floats, side: float, top: float, finish: Seeds) -> Part:
    return boxes(
        *[((x - PIER_WIDTH / 2, RIVER_BED, -side), (x + PIER_WIDTH / 2, top, side), finish) for x in xs]
    )


def _masonry(side: float) -> tuple[list[Part], Floats]:
    piers, face = np.linspace(-HALF_LENGTH, HALF_LENGTH, ARCHES + 1), side + PARAPET_WIDTH
    angle = np.linspace(np.pi, 0, ARCH_STEPS + 1)
    x = (piers[:-1, None] + piers[1:, None]) / 2 + np.cos(angle) * (HALF_LENGTH / ARCHES - PIER_WIDTH / 2)
    y = WATER_LEVEL + np.sin(angle) * (DECK_BOTTOM - 0.2 - WATER_LEVEL)
    curve = np.stack(np.broadcast_arrays(x, y, face), axis=-1)
    start, end = curve[:, :-1].reshape(-1, 3), curve[:, 1:].reshape(-1, 3)
    up, flat, over = (0, DECK_BOTTOM, 0), (1, 0, 1), (1, 1, -1)
    spandrels = np.stack([start, end, end * flat + up, start * flat + up], axis=1)
    soffits = np.stack([start * over, end * over, end, start], axis=1)
    stonework = faces(np.concatenate([spandrels, spandrels[:, ::-1] * over, soffits]), MASONRY)
    lights = np.array([(x, DECK_BOTTOM, z) for x in piers[1:-1] for z in (-face - 2, face + 2)])
    return [_deck(side, MASONRY), stonework, _piers(piers[1:-1], face + 1.5, DECK_TOP - 0.1, MASONRY)], lights


def _bowstring(side: float) -> tuple[list[Part], Floats]:
    along, span, z = np.linspace(-1, 1, BOW_STEPS + 1), HALF_WIDTH - 8, side + PARAPET_WIDTH + 0.8
    bow = np.stack(np.broadcast_arrays(along * span, (BOW_HEIGHT + 1) * (1 - along**2) - 1, z), axis=-1)
    bows = np.stack([bow, bow * (1, 1, -1)])
    joints = bows[:, 1:-1].reshape(-1, 3)
    braces = [((x - 0.4, y - 0.4, -z), (x + 0.4, y + 0.4, z), STEELWORK) for x, y, _ in bow[3:-3:2]]
    parts = [
        _deck(side, CONCRETE),
        beams(bows[:, :-1].reshape(-1, 3), bows[:, 1:].reshape(-1, 3), 1.6, STEELWORK),
        beams(joints * (1, 0, side / z) + (0, PARAPET_TOP - 0.5, 0), joints, 0.3, CABLE, 3),
        boxes(*braces),
        _piers(np.array([-span, span]), z + 1.5, DECK_TOP - 0.1, CONCRETE),
    ]
    return parts, joints + LIGHT_ABOVE


def _stayed(side: float) -> tuple[list[Part], Floats]:
    foot, head = side + PARAPET_WIDTH + 2.0, side + PARAPET_WIDTH / 2
    corners = np.array([(x, 1, z) for x in (-1, 1) for z in (-1, 1)])
    tops = corners * (PYLON_AT, PYLON_HEIGHT, head)
    legs = beams(corners * (PYLON_AT, RIVER_BED + 0.2, foot), tops, (4.2, 2.2), PYLON)
    caps = [(top - PYLON_CAP, top + PYLON_CAP, PYLON) for top in tops]
    ties = [((x - 1, y, -head), (x + 1, y + 3, head), PYLON) for x in (-PYLON_AT, PYLON_AT) for y in (40, 68)]
    fan = np.concatenate([np.arange(-STAYS, 0), np.arange(1, STAYS + 1)]) / STAYS
    high = tops[:, None] + np.outer(np.abs(fan) - 1.1, (0, 0.3 * PYLON_HEIGHT, 0))
    reach = np.where(fan * corners[:, :1] > 0, HALF_LENGTH - PYLON_AT - 1, PYLON_AT - 2) * fan
    low = tops[:, None] * (1, 0, 1) + lift(reach + 0j, PARAPET_TOP - 0.3)
    stays = beams(low.reshape(-1, 3), high.reshape(-1, 3), 0.3, CABLE, 3)
    piers = _piers(np.array([-PYLON_AT, PYLON_AT]), foot, DECK_BOTTOM + 0.2, CONCRETE)
    lights = np.concatenate([tops + LIGHT_ABOVE, low.reshape(-1, 3) * (1, 0, 1 + 1 / side)])
    return [_deck(side, CONCRETE), legs, boxes(*caps, *ties), stays, piers], lights


@cache
def _bridge(style: int, road: int) -> tuple[PropModel, Floats]:
    """The model, and where it carries lights."""
    builders = {BridgeStyle.STAYED: _stayed, BridgeStyle.MASONRY: _masonry, BridgeStyle.BOWSTRING: _bowstring}
    parts, lights = builders[BridgeStyle(style)](sections.WIDTH[road] / 2 + sections.PAVEMENT[road])
    return PropModel.of([[parts]], [np.inf]), lights


def bridges(roads: RoadNetwork, which: Mask, river: River, lattice: Lattice) -> list[Batch]:
    """The bridges among the chosen edges, and their lights."""
    which = which & roads.edges["bridge"]
    edges, x = roads.edges[which], roads.ends[which, 0].real
    cell = np.abs(river.middle[:, 0].real - x[:, None]).argmin(axis=1)
    middle, column = river.middle[cell, 0], river.columns[cell]
    pattern = (column + lattice.seed % 2) % 3 == 0
    lesser = np.where(pattern | (column == 2), BridgeStyle.BOWSTRING, BridgeStyle.MASONRY)
    style = np.where(column == 0, BridgeStyle.STAYED, lesser)
    batches = []
    for key in sorted(set(zip(style.tolist(), edges["kind"].tolist(), strict=True))):
        (model, lights), chosen = _bridge(*key), (style == key[0]) & (edges["kind"] == key[1])
        ids = derive(edges["id"][chosen], "bridge")
        batches.append(model.batch(model.instances(middle[chosen], 1j, ids, height=0), Label.BRIDGE))
        points = lift(middle[chosen, None] + 1j * (lights[:, 0] + 1j * lights[:, 2]), lights[:, 1])
        light_ids = np.repeat(ids, len(lights))
        batches.append(night_lights(points.reshape(-1, 3), LIGHT_COLOUR, light_ids, LIGHT_WIDTH))
    return batches
