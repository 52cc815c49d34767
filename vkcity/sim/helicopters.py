"""Helicopters. Each shuttles between two pads of its own, at a height of its own above towers and hills."""

from functools import cache

import numpy as np

from vkcity.arrays import Floats, Mask, Records, Seeds
from vkcity.model.builder import PRIMARY, fit, lathe, transform
from vkcity.model.instances import Level, place
from vkcity.model.materials import Label, Pattern, pack_material
from vkcity.model.plane import from_pairs, lift
from vkcity.model.skeletons import Joint, jointed
from vkcity.sim.layouts import FOLLOWER, KEY
from vkcity.sim.timetables import SHOWN, Timetable
from vkcity.util.hashing import choose, derive
from vkcity.world.buildings.records import Buildings
from vkcity.world.buildings.selection import select
from vkcity.world.buildings.summits import TALL, helipads
from vkcity.world.ground.ground import Ground
from vkcity.world.props.models import beams, boxes
from vkcity.world.roads.signal_cycle import SIGNAL_PERIOD

BOX = (14.0, 3.6, 10.4)  # Its rotor is in the middle.
ROTOR_RADIUS = 5.0
ROTOR_RATE = 3.7  # Turns a second.
UNTIL = 3000.0
LIVERIES = (0xE4E4E0, 0xB02418, 0x1C2C58, 0xE0A818, 0x202428)
CRUISING, CLIMBING = 30.0, 5.5  # Mean metres a second.
HEADROOM = 1.2  # Roofs are cleared by this factor, for their masts,
LAYER = 10.0  # and by this much more. It also separates the helicopters' cruising heights.
CORRIDOR = 70.0  # A tower with a corner this near a flight's line is in its way.
ABREAST = np.array([-CORRIDOR, 0, CORRIDOR]) / 2  # Where the ground is measured, across that line.
STAGE_KEYS = 24
LEAST_REST = 12.0
SWIVEL = 6.0  # Seconds in which it turns on its pad.


@cache
def helicopter_levels() -> list[Level]:
    dark, glass = pack_material(Pattern.MATTE, 0x1A1C1E), pack_material(Pattern.GLASS, 0x141A20)
    tail = [(0.16, -6.7), (0.32, -2.6), (0.85, -1.5), (1.05, 0), (1.02, 0.9)]
    cockpit = [(1.02, 0.9), (0.72, 1.9), (0, 2.5)]
    hull = lathe(tail + cockpit, 10, np.where(np.arange(len(tail + cockpit)) < len(tail), PRIMARY, glass))
    fittings = boxes(
        ((-1.5, 2.3, -0.42), (0.6, 2.85, 0.42), PRIMARY),
        ((-0.1, 2.85, -0.1), (0.1, 3.3, 0.1), dark),
        ((-6.9, 1.2, -0.05), (-6.3, 2.8, 0.05), PRIMARY),
        ((-5.6, 1.52, -1.1), (-5.1, 1.58, 1.1), PRIMARY),
        ((-6.8, 2.8, -0.12), (-6.5, 3.05, 0.12), pack_material(Pattern.LAMP, 0xFF2010)),
        ((0.6, 0.36, -0.25), (1.1, 0.62, 0.25), pack_material(Pattern.LAMP, 0xFFF4E0)),
        *(((-1.5, 0, z - 0.05), (1.8, 0.1, z + 0.05), dark) for z in (-1, 1)),
    )
    feet = np.array([(x, 0.08, z) for x in (-0.8, 0.9) for z in (-1, 1)])
    blades = boxes(
        ((-ROTOR_RADIUS, 3.2, -0.16), (ROTOR_RADIUS, 3.24, 0.16), dark),
        ((-0.16, 3.25, -ROTOR_RADIUS), (0.16, 3.29, ROTOR_RADIUS), dark),
    )
    level = transform(hull, [(0, 1, 0), (-1, 0, 0), (0, 0, 0.9)], (0, 1.55, 0))
    struts = beams(feet, feet * (1, 11, 0.55), 0.08, dark)
    return [Level(fit([level, fittings, struts, jointed(blades, Joint.ROTOR)], BOX), UNTIL)]


def helicopters(ids: Seeds) -> Records:
    materials = pack_material(Pattern.GLOSS, choose(ids, "livery", LIVERIES))[:, None]
    return place(np.zeros((len(ids), 3)), size=BOX, material=materials, id=ids, label=Label.HELICOPTER)


def flights(
    buildings: Buildings,
    ground: Ground,
    most: int,
    seed: Seeds,
    landing: Mask | None = None,
    origin: complex = 0j,
) -> Timetable | None:
    """Flights between the buildings' pads, or only those where `landing`. Positions are from `origin`."""
    is_high = buildings.shapes["top"] - buildings.elevations > TALL
    tall = np.flatnonzero(np.bincount(buildings.shapes["building"], is_high))
    if not most or len(tall) < 2:
        return None
    towers = select(buildings, tall)
    hosts = tall if landing is None else tall[landing[tall]]
    if not len(hosts):
        return None
    pads = helipads(towers if landing is None else select(buildings, hosts))
    count = min(most, len(pads) // 2)
    if not count:
        return None
    ends = pads[np.argsort(derive(seed, np.arange(len(pads))))[: 2 * count]].reshape(count, 2, 3)
    keys = list(map(_shuttle, ends - lift(origin, 0.0), _heights(towers, ground, ends)))
    followers = np.zeros(count, FOLLOWER)
    followers["keys"], followers["first_key"] = len(keys[0]), np.arange(count) * len(keys[0])
    followers["cycles"] = [round(journey["time"][-1] / SIGNAL_PERIOD) for journey in keys]
    followers["ahead"] = np.arange(count)
    return Timetable(np.concatenate(keys), followers)


def _heights(towers: Buildings, ground: Ground, ends: Floats) -> Floats:
    """The y of each flight between these pads. What is no tower rises at most TALL from the ground."""
    corners = from_pairs(towers.outlines.points)
    tops = (towers.shapes["top"] + towers.shapes["roof_rise"])[towers.outlines.owner]
    floor = towers.records["elevation"].min()

    def highest(start: complex, end: complex) -> float:
        way = end - start
        abreast = np.flatnonzero(np.abs(((corners - start) * (abs(way) / way)).imag) < CORRIDOR)
        near = corners[abreast] - start
        gaps = np.abs(near - np.clip((near / way).real, 0, 1) * way)
        below = np.linspace(start, end, int(abs(way) / CORRIDOR) + 2)[:, None] + 1j * way / abs(way) * ABREAST
        return tops[abreast[gaps < CORRIDOR]].max(initial=ground.height(below.real, below.imag).max() + TALL)

    in_the_way = [highest(start, end) for start, end in from_pairs(ends[..., ::2]).tolist()]
    needed = floor + (np.maximum(in_the_way, ends[..., 1].max(axis=1)) - floor) * HEADROOM + LAYER
    order, layers = np.argsort(needed), np.arange(len(needed)) * LAYER
    needed[order] = np.maximum.accumulate(needed[order] - layers) + layers
    return needed


def _shuttle(pads: Floats, height: float) -> Records:
    """KEYs there and back, with rests on the pads that make the trip a whole number of signal cycles."""
    legs = [_flight(pads[0], pads[1], height), _flight(pads[1], pads[0], height)]
    flying = legs[0]["time"][-1]
    rest = np.ceil(2 * (flying + LEAST_REST) / SIGNAL_PERIOD) * SIGNAL_PERIOD / 2 - flying
    legs[1]["time"] += flying + rest
    keys = np.concatenate([*legs, legs[0][:1]])
    keys["time"][-1] = 2 * (flying + rest)
    keys["phase"], keys["easing"], keys["pose"][:, 3] = keys["time"] * ROTOR_RATE, SWIVEL, SHOWN
    keys["heading"] = np.roll(keys["heading"], -1)  # So that it turns while it rests.
    keys["heading"][-1] = keys["heading"][0]
    return keys


def _flight(start: Floats, end: Floats, height: float) -> Records:
    """KEYs that go straight up, level across and straight down, each from rest to rest."""
    corners = np.array([start, lift(from_pairs(start[::2]), height), lift(from_pairs(end[::2]), height), end])
    stages = np.diff(corners, axis=0)
    seconds = np.linalg.norm(stages, axis=1) / (CLIMBING, CRUISING, CLIMBING)
    share = np.arange(1, STAGE_KEYS + 1) / STAGE_KEYS
    eased = (1 - np.cos(np.pi * share)) / 2
    keys = np.zeros(1 + len(stages) * STAGE_KEYS, KEY)
    keys["position"] = np.vstack([start, *(corners[:-1, None] + stages[:, None] * eased[:, None])])
    keys["time"][1:] = np.cumsum(np.repeat(seconds / STAGE_KEYS, STAGE_KEYS))
    keys["heading"] = np.arctan2(stages[1, 2], stages[1, 0])
    return keys
