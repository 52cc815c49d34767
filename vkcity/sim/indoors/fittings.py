"""A lift as tracks: its car and riders, its sliding doors, and its buttons and displays."""

import cmath
import math
from collections.abc import Sequence

import numpy as np

from vkcity.arrays import Floats
from vkcity.model.instances import Layer
from vkcity.model.materials import Label, Pattern, pack_material
from vkcity.sim.indoors import models
from vkcity.sim.indoors.dispatch import STEP_IN
from vkcity.sim.indoors.gait import SETTLING, Gait, person_tracks
from vkcity.sim.indoors.lifts import CAR_FRONT, CAR_HALF_WIDTH, Lift, LiftRun
from vkcity.sim.indoors.tracks import APPEARANCE, HEIGHT, KEY_WIDTH, LOOKS, TIME, Track, TrackKey
from vkcity.world.interiors.core import HALF_WALL
from vkcity.world.interiors.doors import LIFT_DOOR
from vkcity.world.interiors.leaves import STEEL
from vkcity.world.interiors.plan import DOOR_HEIGHT

DARK, PALE, INK = (int(pack_material(Pattern.MATTE, colour)) for colour in (0x101214, 0xD8DADC, 0x202224))
LIT = int(pack_material(Pattern.SCREEN, 0xFFA020))
UNSHADOWED = int(Layer.CASTER)  # No lamp and no sunshine reaches into the car, which has a light of its own.
SEAM, LEAF_DEPTH, CAR_DOORS = 0.002, 0.03, 0.115
BUTTON, CALL_BUTTON, DISPLAY = (0.09, 0.06, 0.012), (0.09, 0.13, 0.012), (0.2, 0.12, 0.012)
PITCH, MOST_ROWS, HAND_HEIGHT = (0.105, 0.075), 12, 1.1
CALL_ASIDE = LIFT_DOOR / 2 + 0.19
SILL = np.array(TrackKey(0, 0, models.SILL, 0))  # Raises a key from the car's underside to its floor.
DOORWAY = 0.4j  # Where a rider's track on the floor ends, and the one in the car begins.
# Where each rider stands in the car. The middle stays free.
PLACES = [complex(side * 0.58, -depth) for depth in (1.75, 1.2, 0.6) for side in (-1, 1)]


def in_world(lift: Lift, place: complex) -> complex:
    return complex(*lift.plan.frame.origin) + lift.shaft.point(place) * complex(*lift.plan.frame.axis)


def _key(lift: Lift, place: complex, height: float, faces: complex = 1j, hidden: int = 0) -> TrackKey:
    """The key of an instance at a place by a lift (see `Shaft`), whose own +Z points along `faces`."""
    at, ahead = in_world(lift, place), in_world(lift, place + faces / 1j)
    return TrackKey(0, at.real, height, at.imag, cmath.phase(ahead - at), hidden=hidden)


def _timed(key: TrackKey, column: int, values: Sequence[tuple[float, float]]) -> Floats:
    """A copy of a key for each pair of a time and a value of one of its columns."""
    keys = np.full((len(values), KEY_WIDTH), key, float)
    keys[:, [TIME, column]] = values
    return keys


def sliding_doors(run: LiftRun, floor: int | None, door: int) -> list[Track]:
    """The two leaves of a landing, or of the car."""
    lift, half = run.lift, LIFT_DOOR / 2
    out, height = (-CAR_DOORS, 0.0) if floor is None else (0.0, lift.plan.level(floor))
    leaves, (times, shares) = [], map(list, zip(*run.openings(floor), strict=True))
    for side in (-1, 1):
        ends = (complex(side * (half / 2 + SEAM + slid), out) for slid in (0, half - LEAF_DEPTH))
        keys = [_key(lift, end, height, hidden=UNSHADOWED * (floor is None)) for end in ends]
        moves = np.array(keys)[shares]
        moves[:, TIME], moves[:, APPEARANCE] = times, (models.SLAB, STEEL)
        leaves.append(Track(moves, (half, DOOR_HEIGHT, LEAF_DEPTH), door, Label.DOOR))
    return leaves


def _button(run: LiftRun, key: TrackKey, floor: int, inside: bool) -> Track:
    mesh = models.NUMBERS + min(floor, models.HIGHEST_NUMBER) if inside else models.CALL
    key, size = key._replace(mesh=mesh, material=PALE), BUTTON if inside else CALL_BUTTON
    keys = [key]
    for start, end in run.lit(floor, inside):
        keys += [key._replace(time=start, material=LIT), key._replace(time=end)]
    return Track(keys, size, run.lift.button(floor, inside), Label.FURNITURE, INK)


def _display(run: LiftRun, key: TrackKey) -> Track:
    keys = _timed(key._replace(material=DARK), LOOKS, run.displayed)
    keys[:, LOOKS] = models.NUMBERS + np.minimum(keys[:, LOOKS], models.HIGHEST_NUMBER)
    return Track(keys, DISPLAY, run.lift.id, Label.FURNITURE, LIT)


def landing_plates(run: LiftRun, floor: int) -> list[Track]:
    lift, out = run.lift, HALF_WALL + DISPLAY[2] / 2
    call, display = (
        _key(lift, complex(CALL_ASIDE, out), lift.plan.level(floor) + height, hidden=UNSHADOWED)
        for height in (HAND_HEIGHT, DOOR_HEIGHT - 3 * DISPLAY[1])
    )
    return [_button(run, call, floor, False), _display(run, display)]


def _car_plates(run: LiftRun) -> list[Track]:
    """The car's buttons, on a side wall by the doors, and its display above them."""
    lift, aside, plates = run.lift, CAR_HALF_WIDTH - BUTTON[2] / 2, []
    columns = max(math.ceil(len(lift.floors) / MOST_ROWS), 3)
    pitch = min(PITCH[0], (models.CAR_SIZE[2] - 3 * CAR_FRONT) / columns)
    for number, floor in enumerate(lift.floors):
        row, column = divmod(number, columns)
        place = complex(aside, -2 * CAR_FRONT - (columns - 1 - column) * pitch)
        key = _key(lift, place, HAND_HEIGHT + row * PITCH[1], -1, UNSHADOWED)
        plates.append(_button(run, key, floor, True))
    over_doors = _key(lift, -1j * (CAR_FRONT + DISPLAY[2] / 2), DOOR_HEIGHT + SEAM * 5, -1j, UNSHADOWED)
    return [*plates, _display(run, over_doors)]


def _riders(run: LiftRun) -> list[Track]:
    lift, gaits = run.lift, []
    door = in_world(lift, DOORWAY), 0.0
    out = door[0] - in_world(lift, 0)
    for number, rider in enumerate(run.service.riders):
        gait = Gait(rider.id, hidden=True).start(door, -out)
        aisle, place = ((in_world(lift, at), 0.0) for at in (1j * PLACES[number].imag, PLACES[number]))
        for ride in (run.service.rides[number, leg] for leg in (0, 1)):
            gait.wait(ride.boards - SETTLING)
            gait.settle(door, -out)
            gait.show(True)
            gait.hurry([aisle, place], STEP_IN)
            gait.settle(place, out)
            gait.wait(ride.alights - STEP_IN)
            gait.hurry([aisle, door], STEP_IN)
            gait.show(False)
        gaits.append(gait)
    return person_tracks(gaits)


def car(run: LiftRun, with_plates: bool) -> Sequence[Track]:
    """The car's track, followed by those of all that it carries."""
    lift = run.lift
    key = _key(lift, -0.5j * models.CAR_SIZE[2], 0, hidden=UNSHADOWED)._replace(mesh=models.CAR)
    keys = _timed(key, HEIGHT, run.heights) - SILL
    carried = sliding_doors(run, None, lift.id) + _riders(run) + (_car_plates(run) if with_plates else [])
    for mesh, label in ((models.CAR_FLOOR, Label.FLOOR), (models.CAR_CEILING, Label.CEILING)):
        carried.append(Track([key._replace(y=-models.SILL, mesh=mesh)], models.CAR_SIZE, lift.id, label))
    raised = [
        track._replace(keys=track.keys + SILL, carrier=number) for number, track in enumerate(carried, 1)
    ]
    return [Track(keys, models.CAR_SIZE, lift.id, Label.WALL), *raised]
