"""Street doors, with their surrounds, lamps, canopies and porches."""

from collections.abc import Iterator
from functools import cache, partial

import numpy as np

from vkcity.arrays import Floats
from vkcity.model.builder import PRIMARY, SECONDARY, Part, box, faces, fit
from vkcity.model.instances import Batch, Layer, Level
from vkcity.model.materials import HIGH_SILL, SHOP_WINDOW, WINDOWS, Label, Pattern, pack_material
from vkcity.model.meshes import Meshes
from vkcity.util.hashing import choose, uniform
from vkcity.world.buildings.elastic import elastic
from vkcity.world.buildings.front_models import panels
from vkcity.world.buildings.fronts import Fronts, entrance_edges
from vkcity.world.buildings.masses import Masses
from vkcity.world.buildings.records import STREET_DOOR_PART, Family, Use, id_of_door, styled
from vkcity.world.buildings.styles import trim_material

DOORS_UNTIL, PLAIN_LEAVES_UNTIL = 170.0, 470.0
LEAF_DEPTH = 0.1
LEAST_DOOR = (1.0, 2.1)
DOUBLE_DOOR = 1.7  # A wider leaf is a pair of glazed doors.
JAMB, JAMB_DEPTH = 0.16, 0.18
LINTEL, CANOPY = 0.28, 0.14  # Their heights.
CANOPY_DEPTH = {Use.HOUSE: 0.6, Use.FLATS: 1.0, Use.OFFICES: 1.9, Use.STORAGE: 1.0}
PORCH_WING, PORCH_DEPTH, PORCH_RISE = 0.4, 1.6, 0.75
PORCH_ODDS = 0.6
POST = 0.14
DOOR_COLOURS = (0x7A2C28, 0x2A425A, 0x2C4E42, 0x303034, 0x664830, 0xD8D4C8, 0x3C6C7C)
LAMP = int(pack_material(Pattern.LAMP, 0xFFD8A0))
GLAZING = int(pack_material(Pattern.GLASS, 0x4A5860))


def door_sizes(fronts: Fronts) -> tuple[Floats, Floats]:
    """Door widths and heights in metres. A door covers its bay's window, unless that is high up."""
    windows = np.zeros((max(WINDOWS) + 1, 3))
    windows[list(WINDOWS)] = list(WINDOWS.values())
    windows = styled(fronts.records, "window", windows[fronts.records["facade"]])
    windows[windows[:, 1] >= HIGH_SILL] = 0
    width, _, head = np.where(fronts.records["shops"][:, None], SHOP_WINDOW, windows).T
    width, height = width * fronts.bay_width, head * fronts.floor_height
    return np.maximum(width, LEAST_DOOR[0]), np.maximum(height, LEAST_DOOR[1])


def entrance_batches(masses: Masses) -> Iterator[Batch]:
    """A batch of door surrounds, then one of door leaves, which interiors replace with working doors."""
    fronts = Fronts(masses, entrance_edges(masses))
    records, walls = fronts.records, np.arange(len(fronts.edges))
    width, height = door_sizes(fronts)
    along = fronts.middle_of(walls, fronts.door_bay)
    porch = (records["family"] == Family.DETACHED_HOUSE) & (records["floors"] > 1)
    porch &= uniform(fronts.id, "porch") < PORCH_ODDS
    depth = np.where(porch, PORCH_DEPTH, np.array([CANOPY_DEPTH[use] for use in Use])[records["use"]])
    outer = np.minimum(width + 2 * (JAMB + PORCH_WING * porch), fronts.length)
    surrounds = fronts.hang(walls, along, 0, outer, height + LINTEL + CANOPY + PORCH_RISE * porch, depth)
    surrounds["mesh"] = porch
    surrounds["material"][:, 0] = trim_material(fronts.id, records["facade"])
    surrounds["material"][:, 1] = pack_material(Pattern.MATTE, records["roof_colour"])
    yield Batch(surrounds, [Level(_surround_meshes(), DOORS_UNTIL)])

    leaves = fronts.hang(walls, along, 0, width, height, LEAF_DEPTH)
    leaves["anchor"] = surrounds["anchor"]
    leaves["mesh"] = (width > DOUBLE_DOOR) & (records["use"] != Use.HOUSE)
    leaves["material"][:, 0] = pack_material(Pattern.MATTE, choose(fronts.id, "door", DOOR_COLOURS))
    leaves["part"] = STREET_DOOR_PART
    leaves["id"], leaves["label"] = id_of_door(fronts.id), Label.DOOR
    levels = [Level(_leaf_meshes(), DOORS_UNTIL), Level(_plain_leaf_meshes(), PLAIN_LEAVES_UNTIL)]
    yield Batch(leaves, levels, Layer.SOLID)


@cache
def _surround_meshes() -> Meshes:
    return Meshes.join([elastic(model, (2.5, 3, 1.5)) for model in (_canopy, _porch)])


def _frame(x: float, top: float, wall: float) -> list[Part]:
    """Two jambs, and between them a lintel that is a lamp."""
    face = wall + JAMB_DEPTH
    return [
        box((-x, 0, wall), (JAMB - x, top, face), without="-y +y -z"),
        box((x - JAMB, 0, wall), (x, top, face), without="-y +y -z"),
        box((JAMB - x, top - LINTEL, wall), (x - JAMB, top, face), [PRIMARY, LAMP], "+x -x +y -z"),
    ]


def _canopy(width: float, height: float, depth: float) -> list[Part]:
    x, z, soffit = width / 2, depth / 2, height - CANOPY
    return [*_frame(x, soffit, -z), box((-x, soffit, -z), (x, height, z), without="-z")]


def _porch(width: float, height: float, depth: float) -> list[Part]:
    x, z, eaves = width / 2, depth / 2, height - PORCH_RISE
    soffit = eaves - CANOPY
    slopes = [
        [(x, eaves, z), (x, eaves, -z), (0, height, -z), (0, height, z)],
        [(-x, eaves, -z), (-x, eaves, z), (0, height, z), (0, height, -z)],
    ]
    return [
        *_frame(x - PORCH_WING, soffit, -z),
        *(box((left, 0, z - POST), (left + POST, soffit, z), without="-y +y") for left in (-x, x - POST)),
        box((-x, soffit, -z), (x, eaves, z), without="+y -z"),
        faces(slopes, SECONDARY),
        faces([[(-x, eaves, z), (x, eaves, z), (0, height, z)]]),
    ]


@cache
def _leaf_meshes() -> Meshes:
    return Meshes.join([elastic(partial(_leaf, double), (2, 2.4, LEAF_DEPTH)) for double in (False, True)])


@cache
def _plain_leaf_meshes() -> Meshes:
    """One quad each. A pair of glazed leaves is nearly all glass."""
    return Meshes.join(
        [fit([panels([(-0.5, 0.5, 0, 1)], 0, material)], (1, 1, 1)) for material in (PRIMARY, GLAZING)]
    )


def _leaf(double: bool, width: float, height: float, depth: float) -> list[Part]:
    x = width / 2
    glass = [(0.28 - x, x - 0.28, height * 0.58, height - 0.25)]
    if double:
        glass = [(0.12 - x, -0.07, 0.3, height - 0.14), (0.07, x - 0.12, 0.3, height - 0.14)]
    return [panels([(-x, x, 0, height)], 0), panels(glass, depth / 2, GLAZING)]
