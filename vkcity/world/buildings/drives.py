"""Garden paths, drives, and the doors of garages and loading bays."""

from collections.abc import Iterator
from functools import cache

import numpy as np

from vkcity.arrays import Records
from vkcity.model.builder import box, fit, unit_quad
from vkcity.model.instances import Batch, Layer, Level
from vkcity.model.materials import Label, Pattern, pack_material
from vkcity.model.polygons import spread
from vkcity.util.hashing import choose, derive, uniform
from vkcity.world.buildings.front_models import panels
from vkcity.world.buildings.fronts import Fronts, entrance_edges
from vkcity.world.buildings.houses import GARAGE_HEIGHT, GARAGE_SETBACK
from vkcity.world.buildings.masses import TOLERANCE, Masses
from vkcity.world.buildings.outlines import FRONT
from vkcity.world.buildings.records import Family, Use

SHUTTER_DEPTH = 0.1
LOADING_DOOR_HEIGHT = 3.7
PATH_WIDTH = 1.3
PAVING_LIFT = 0.04  # Above the lawn.
PAVING_UNTIL = 280.0
GROOVES_UNTIL, SHUTTERS_UNTIL = 70.0, 260.0
SHUTTER_COLOURS = (0xC8C6BE, 0xA8A69E, 0x64523F, 0x56626C)
PAVING_COLOURS = (0x9C968A, 0x8C8880, 0x94806E, 0x74726E)
GROOVE = int(pack_material(Pattern.MATTE, 0x4A4A48))


def drive_batches(masses: Masses) -> Iterator[Batch]:
    fronts = Fronts(masses, entrance_edges(masses))
    garage_high = np.abs(masses.top - masses.bottom - GARAGE_HEIGHT) < TOLERANCE
    is_garage = (masses.family == Family.DETACHED_HOUSE) & garage_high
    garages = Fronts(masses, masses.first_edge[is_garage] + FRONT)
    every = np.arange(len(garages.edges))

    doors = garages.hang(every, 0.5, 0, garages.length - 0.7, GARAGE_HEIGHT - 0.4, SHUTTER_DEPTH)
    doors = np.concatenate([doors, _loading_doors(fronts)])
    doors["material"][:, 0] = pack_material(Pattern.MATTE, choose(doors["id"], "shutter", SHUTTER_COLOURS))
    yield Batch(doors, _shutter_levels(), Layer.SOLID)

    forecourt = fronts.records["forecourt"]
    is_level = masses.buildings.ground_lines is None  # A level path would float over a slope.
    homes = np.flatnonzero((fronts.records["use"] == Use.HOUSE) & (forecourt > 0) & is_level)
    along = fronts.middle_of(homes, fronts.door_bay[homes])
    paths = fronts.hang(homes, along, PAVING_LIFT, PATH_WIDTH, 0, forecourt[homes])
    reach = garages.records["forecourt"] + GARAGE_SETBACK
    paving = np.concatenate([paths, garages.hang(every, 0.5, PAVING_LIFT, garages.length - 0.4, 0, reach)])
    paving["material"][:, 0] = pack_material(Pattern.MATTE, choose(paving["id"], "paving", PAVING_COLOURS))
    paving["id"], paving["label"] = np.maximum(derive(paving["id"], "paving"), 1), Label.PAVEMENT
    yield Batch(paving, [Level(unit_quad(), PAVING_UNTIL)], Layer.SOLID)


def _loading_doors(fronts: Fronts) -> Records:
    """Warehouse loading doors, in every other bay from the end that is further from the entrance."""
    halls = np.flatnonzero(fronts.records["family"] == Family.WAREHOUSE)
    hall, number = spread((fronts.bays[halls] - 3) // 2 * uniform(fronts.id[halls], "docks", 0.5, 1))
    walls = halls[hall]
    along = fronts.middle_of(walls, fronts.bays[walls] - 2 - 2 * number)
    return fronts.hang(walls, along, 0, fronts.bay_width[walls] * 0.94, LOADING_DOOR_HEIGHT, SHUTTER_DEPTH)


@cache
def _shutter_levels() -> tuple[Level, Level]:
    door = box((-0.5, 0, -0.5), (0.5, 1, 0.1), without="-y -z")
    grooves = panels([(-0.5, 0.5, y - 0.006, y + 0.006) for y in (0.25, 0.5, 0.75)], 0.5, GROOVE)
    plain = panels([(-0.5, 0.5, 0, 1)], 0.5)
    return Level(fit([door, grooves]), GROOVES_UNTIL), Level(fit([plain]), SHUTTERS_UNTIL)
