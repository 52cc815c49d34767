"""Street doors with their surrounds, and the doors of garages and loading bays."""

from collections.abc import Iterator
from functools import cache, partial

import numpy as np
from numpy.typing import NDArray

from vkcity.world.architecture.elastic import elastic
from vkcity.world.architecture.front_models import panels
from vkcity.world.architecture.fronts import Fronts, entrance_edges
from vkcity.world.architecture.houses import GARAGE_HEIGHT
from vkcity.world.architecture.masses import TOLERANCE, Indices, Masses
from vkcity.world.architecture.outlines import FRONT
from vkcity.world.architecture.styles import trim_paint
from vkcity.world.batches import Batch, Layer, Level
from vkcity.world.buildings import Family, Use
from vkcity.world.hashing import choose, uniform
from vkcity.world.materials import SHOP_WINDOW, WINDOWS, Material, paint
from vkcity.world.meshes import Meshes
from vkcity.world.modelling import PRIMARY, Part, box, fit
from vkcity.world.polygons import spread

DOORS_UNTIL = 170.0
LEAF_DEPTH = 0.1
LEAST_DOOR = (1.0, 2.1)
JAMB = 0.16
LINTEL = 0.42  # With the canopy.
CANOPY_DEPTH = {Use.HOUSE: 0.75, Use.FLATS: 1.0, Use.OFFICES: 1.9, Use.STORAGE: 1.0}
DOUBLE_DOOR = 1.6
LOADING_DOOR_HEIGHT = 3.7
DOOR_COLOURS = (0x7A2420, 0x22384E, 0x24463A, 0x26262A, 0x5E4028, 0xD8D4C8, 0x3C6C7C)
SHUTTER_COLOURS = (0xD8D6CE, 0xC4C2BA, 0x6C5440, 0x56626C)
LAMP = int(paint(Material.LAMP, 0xFFD8A0))
LIT_GLASS = int(paint(Material.GLASS, 0x4A5860))
GROOVE = int(paint(Material.MATTE, 0x4A4A48))


def door_sizes(fronts: Fronts) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """The width and height of a leaf that hides its bay's window. A warehouse's window is above its door."""
    windows = np.zeros((max(WINDOWS) + 1, 3))
    windows[list(WINDOWS)] = list(WINDOWS.values())
    windows[Material.CLADDING] = 0
    width, _, head = np.where(
        fronts.records["shops"][:, None], SHOP_WINDOW, windows[fronts.records["facade"]]
    ).T
    return np.maximum(width * fronts.bay_width, LEAST_DOOR[0]), np.maximum(
        head * fronts.floor_height, LEAST_DOOR[1]
    )


def entrance_batches(masses: Masses) -> Iterator[Batch]:
    """The surrounds, and then the leaves, which are kept apart so that real doors can replace them."""
    fronts = Fronts(masses, entrance_edges(masses))
    walls = np.arange(len(fronts.edges))
    width, height = door_sizes(fronts)
    along = fronts.middle_of(walls, fronts.door_bay)
    depth = np.array([CANOPY_DEPTH[use] for use in Use])[fronts.records["use"]]
    outer = np.minimum(width + 2 * JAMB, fronts.length)
    surrounds = fronts.hang(walls, along, 0, outer, height + LINTEL, depth)
    surrounds["paint"][:, 0] = trim_paint(fronts.id, fronts.records["facade"])
    yield Batch(surrounds, [Level(_surround_mesh(), DOORS_UNTIL)])

    leaves = fronts.hang(walls, along, 0, width, height, LEAF_DEPTH)
    leaves["anchor"], leaves["mesh"] = surrounds["anchor"], width > DOUBLE_DOOR
    leaves["paint"][:, 0] = paint(Material.MATTE, choose(fronts.id, "door", DOOR_COLOURS))
    yield Batch(leaves, [Level(_leaf_meshes(), DOORS_UNTIL)], Layer.SOLID)
    yield _shutters(np.concatenate([_loading_doors(fronts), _garage_doors(masses)]))


def _loading_doors(fronts: Fronts) -> NDArray[np.void]:
    halls = np.flatnonzero(fronts.records["family"] == Family.WAREHOUSE)
    hall, number = spread((fronts.bays[halls] - 3) // 2 * uniform(fronts.id[halls], "docks", 0.5, 1))
    walls: Indices = halls[hall]
    along = fronts.middle_of(walls, fronts.bays[walls] - 2 - 2 * number)
    return fronts.hang(walls, along, 0, fronts.bay_width[walls] * 0.94, LOADING_DOOR_HEIGHT, LEAF_DEPTH)


def _garage_doors(masses: Masses) -> NDArray[np.void]:
    garage_high = np.abs(masses.top - masses.bottom - GARAGE_HEIGHT) < TOLERANCE
    garages = np.flatnonzero((masses.family == Family.DETACHED_HOUSE) & garage_high)
    fronts = Fronts(masses, masses.first_edge[garages] + FRONT)
    return fronts.hang(np.arange(len(garages)), 0.5, 0, fronts.length - 0.7, GARAGE_HEIGHT - 0.4, LEAF_DEPTH)


def _shutters(things: NDArray[np.void]) -> Batch:
    things["paint"][:, 0] = paint(Material.MATTE, choose(things["id"], "shutter", SHUTTER_COLOURS))
    door = box((-0.5, 0, -0.5), (0.5, 1, 0.1), without="-y -z")
    grooves = panels([(-0.5, 0.5, y - 0.006, y + 0.006) for y in (0.25, 0.5, 0.75)], 0.5, GROOVE)
    front = panels([(-0.5, 0.5, 0, 1)], 0.5)
    return Batch(things, [Level(fit([door, grooves]), 70), Level(fit([front]), 260)], Layer.SOLID)


@cache
def _surround_mesh() -> Meshes:
    def model(width: float, height: float, depth: float) -> list[Part]:
        x, wall, head = width / 2, -depth / 2, height - LINTEL
        face = wall + 0.18
        return [
            box((-x, 0, wall), (JAMB - x, height - 0.14, face), without="-y +y -z"),
            box((x - JAMB, 0, wall), (x, height - 0.14, face), without="-y +y -z"),
            box((JAMB - x, head, wall), (x - JAMB, height - 0.14, face), LAMP, "+x -x +y -z"),
            box((-x, height - 0.14, wall), (x, height, -wall), without="-z"),
        ]

    return elastic(model, (2, 3, 1))


@cache
def _leaf_meshes() -> Meshes:
    def model(double: bool, width: float, height: float, depth: float) -> list[Part]:
        x = width / 2
        glass = [(0.12 - x, -0.07, 0.3, height - 0.14), (0.07, x - 0.12, 0.3, height - 0.14)]
        if not double:
            glass = [(0.28 - x, x - 0.28, height * 0.58, height - 0.25)]
        return [panels([(-x, x, 0, height)], 0, PRIMARY), panels(glass, depth / 2, LIT_GLASS)]

    return Meshes.join([elastic(partial(model, double), (2, 2.4, LEAF_DEPTH)) for double in (False, True)])
