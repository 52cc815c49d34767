"""The meshes of all that moves indoors, in one list: people, door leaves, a lift's car, and its plates."""

import math
from dataclasses import replace
from functools import cache

import numpy as np

from vkcity.model.builder import PRIMARY, SECONDARY, box, combine, faces, fit
from vkcity.model.instances import Level
from vkcity.model.materials import Pattern, pack_material
from vkcity.model.meshes import MESH, Meshes
from vkcity.sim.figures import BUILDS
from vkcity.sim.indoors.lifts import CAR_BACK, CAR_FRONT, CAR_HALF_WIDTH, CAR_HEIGHT
from vkcity.world.interiors.doors import LIFT_DOOR
from vkcity.world.interiors.geometry import TRIM_DISTANCE
from vkcity.world.interiors.leaves import face_meshes, leaf_meshes
from vkcity.world.interiors.plan import BASEMENT, DOOR_HEIGHT

PEOPLE_DISTANCE, PLATE_DISTANCE = 28.0, TRIM_DISTANCE  # Metres from the eye, beyond which they are not drawn.
HIGHEST_NUMBER = 299
# The first mesh of each kind. NUMBERS is that of floor 0.
LEAVES, FACES, SLAB, CAR, CALL, NUMBERS = 0, 4, 6, 7, 10, 11 - BASEMENT
CAR_FLOOR, CAR_CEILING = CAR + 1, CAR + 2
PEOPLE = NUMBERS + HIGHEST_NUMBER + 1
GUESTS = PEOPLE + len(BUILDS)  # Pedestrians, who are drawn wherever the street door is.
SILL = 0.05  # The car's box starts this far under its floor.
CAR_SIZE = (2 * CAR_HALF_WIDTH + 2 * SILL, CAR_HEIGHT + 2 * SILL, CAR_BACK + SILL)

# Seven segments as left, right, bottom and top in a digit of 3 x 5, and those that each sign lights.
SEGMENTS = ((0, 3, 4, 5), (2, 3, 2, 5), (2, 3, 0, 3), (0, 3, 0, 1), (0, 1, 0, 3), (0, 1, 2, 5), (0, 3, 2, 3))
DIGITS = ("012345", "12", "01346", "01236", "1256", "02356", "023456", "012", "0123456", "012356")
SIGNS = {"-": "6"} | {str(digit): lit for digit, lit in enumerate(DIGITS)}
PLATE_CELLS, ADVANCE = (13, 8), 4


def _car() -> list[Meshes]:
    """Its walls, floor and ceiling, seen from inside and through its doorway. Its doors are towards +Z."""
    panel, steel = pack_material(Pattern.WOOD, 0xB08858), pack_material(Pattern.METAL, 0xC4C7CC)
    stone, lamp = pack_material(Pattern.CERAMIC, 0x3C3E44), pack_material(Pattern.ROOM_LAMP, 0xFFF0D8)
    x, y, door, edge = CAR_HALF_WIDTH, CAR_HEIGHT, LIFT_DOOR / 2, CAR_SIZE[2] / 2
    back, front, outer = edge - CAR_BACK, edge - CAR_FRONT, x + SILL
    floor = [((-outer, -SILL, -edge), (outer, 0, edge), stone)]
    ceiling = [
        ((-outer, y, -edge), (outer, y + SILL, front), steel),
        ((-0.6, y - 0.02, back + 0.35), (0.6, y, front - 0.35), lamp),
    ]
    walls = [
        ((-x, 0, -edge), (x, y, back), panel),
        ((-x, 0.9, back + 0.04), (x, 0.94, back + 0.07), steel),
        ((-x, 0, back), (x, 0.12, back + 0.01), steel),
        ((-door, DOOR_HEIGHT, front), (door, y, front + 0.02), steel),
    ]
    for side in (-1, 1):
        walls += [
            ((side * x, 0, back), (side * outer, y, front), panel),
            ((side * door, 0, front), (side * outer, y, front + 0.02), steel),
        ]
    raised = (0, SILL, 0)
    return [
        fit([box(np.minimum(a, b) + raised, np.maximum(a, b) + raised, own) for a, b, own in boxes], CAR_SIZE)
        for boxes in (walls, floor, ceiling)
    ]


def _plates() -> Meshes:
    """Meshes of a PRIMARY plate with SECONDARY signs on it: the call arrows, then each floor's number."""
    (width, height), half = PLATE_CELLS, PLATE_CELLS[0] / 2
    plate = box((-half, 0, -0.5), (half, height, 0.3), PRIMARY, "-z")
    up, down = [(-4, 4.4, 0.5), (4, 4.4, 0.5), (0, 7, 0.5)], [(4, 3.6, 0.5), (-4, 3.6, 0.5), (0, 1, 0.5)]
    arrows = faces([up, down], SECONDARY)
    # A digit can stand in five places, half an advance apart. Every number shares their vertices.
    low = (height - 5) / 2
    bars = [
        [(left + x, low + y, 0.5) for x, y in ((x0, y0), (x1, y0), (x1, y1), (x0, y1))]
        for left in np.arange(-2, 3) * ADVANCE / 2 - 1.5
        for x0, x1, y0, y1 in SEGMENTS
    ]
    whole = fit([combine([plate, arrows, faces(bars, SECONDARY)])], (width, height, 1))
    plain, signs = len(plate.triangles), len(plate.triangles) + len(arrows.triangles)
    chosen = [list(range(signs))]
    for text in map(str, range(BASEMENT, HIGHEST_NUMBER + 1)):
        first = 3 - len(text)
        lit = [(first + 2 * n) * len(SEGMENTS) + int(bar) for n, c in enumerate(text) for bar in SIGNS[c]]
        chosen.append([*range(plain), *(signs + 2 * bar + half for bar in lit for half in (0, 1))])
    triangles = whole.indices.reshape(-1, 3)[np.concatenate(chosen)]
    groups = np.repeat(np.arange(len(chosen)), [len(own) for own in chosen])
    return Meshes.grouped(whole.vertices, triangles, groups, len(chosen))


@cache
def fixture_levels() -> list[Level]:
    """The two levels of detail of everything but people. The second lacks the plates."""
    shared = [face_meshes(), fit([box((-0.5, 0, -0.5), (0.5, 1, 0.5))]), *_car()]
    near, far = [leaf_meshes(handles=True), *shared, _plates()], [leaf_meshes(handles=False), *shared]
    return [Level(Meshes.join(near), PLATE_DISTANCE), Level(Meshes.join(far))]


def all_levels(figures: list[Level]) -> list[Level]:
    """Levels with every mesh, so that one batch holds every kind. What a level omits has no triangles."""
    near, far = (level.meshes for level in fixture_levels())
    fine, coarse = (replace(level.meshes, table=np.tile(level.meshes.table, 2)) for level in figures[:2])
    return [
        Level(Meshes.join([near, fine]), PLATE_DISTANCE),
        Level(Meshes.join([_padded(far, PEOPLE), coarse]), PEOPLE_DISTANCE),
        Level(Meshes.join([_padded(far, GUESTS), figures[1].meshes]), math.inf),
    ]


def _padded(meshes: Meshes, count: int) -> Meshes:
    return replace(meshes, table=np.append(meshes.table, np.zeros(count - len(meshes.table), MESH)))
