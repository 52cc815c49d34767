"""The four families of tower. Each tier is set back from the one below."""

import numpy as np
from numpy.typing import NDArray

from vkcity.model.materials import Pattern
from vkcity.world.buildings.outlines import FRONT, chamfered, circle, notched, rectangle
from vkcity.world.buildings.records import Roof, Use
from vkcity.world.buildings.site import Site

LANDMARK_CENTRALITY = 0.88
LANDMARK_ODDS = 0.11
LANDMARK_HEIGHT = (220.0, 300.0)  # Of the top floor; crowns add to it.
SLENDERNESS = 7.0  # The most height for each metre of a lot's shorter side.
TALL_FLOORS = 40
FACETS = 20
WIDEST_ROUND_TOWER = 19.0  # The radius at which two bays still fill a facet.

Floors = NDArray[np.int64]


def count_floors(site: Site) -> Floors:
    """Each tower's number of floors. Most are low, and the few tall ones gather at the city's centre."""
    downtown = site.centrality**3 * (50 + 185 * site.number("height") ** 1.9)
    ordinary = np.minimum(site.number("least height", 34, 56) + downtown, LANDMARK_HEIGHT[0] - 10)
    landmark = (site.centrality > LANDMARK_CENTRALITY) & site.chance("landmark", LANDMARK_ODDS)
    height = np.where(landmark, site.number("height", *LANDMARK_HEIGHT), ordinary)
    height = np.minimum(height, SLENDERNESS * np.minimum(site.width, site.depth))
    return np.minimum(height / site.floor_height, site.most_floors).astype(np.int64)


def _style(site: Site, facades: dict[Pattern, float], flats: float) -> None:
    lived_in = site.chance("flats", flats)
    floor_height = np.where(lived_in, site.number("floor", 3.2, 3.5), site.number("floor", 3.6, 4.2))
    site.style(facades, floor_height, np.where(lived_in, Use.FLATS, Use.OFFICES), site.chance("shops", 0.75))


def _podium(site: Site, most_floors: int) -> Floors:
    floors = site.number("podium", 2, most_floors + 1).astype(np.int64)
    site.storeys(rectangle(site.width, site.depth), 0, floors)
    site.entrance(FRONT, site.bays(site.width) // 2)
    return floors


def _split(site: Site, name: str, first: Floors, last: Floors, low: float, high: float) -> Floors:
    """A floor at a random fraction, from `low` to `high`, of the way to `last`. It is above `first`."""
    return first + np.maximum((last - first) * site.number(name, low, high), 1).astype(np.int64)


def _cap(site: Site, side: NDArray, bottom: NDArray, floors: Floors) -> None:
    """Top some crowns with a pyramid or, on the tallest towers, a needle. `side` is the room, in metres."""
    needle = (floors > TALL_FLOORS) & site.chance("needle", 0.6)
    pyramid = ~needle & site.chance("pyramid", 0.3)
    site.solid(rectangle(side, side), bottom, 1.5, roof=Roof.HIPPED, rise=side * 0.8, where=pyramid)
    site.solid(rectangle(side * 0.75, side * 0.75), bottom, side * 0.5, where=needle)
    foot, rise = np.minimum(side * 0.36, 5), floors * site.number("needle length", 0.45, 0.7)
    site.solid(rectangle(foot, foot), bottom + side * 0.5, 4, roof=Roof.HIPPED, rise=rise, where=needle)


def setback_tower(site: Site) -> None:
    """A masonry tower in tiers, with a stepped crown and often a pyramid or a spire."""
    _style(site, {Pattern.STONE: 6, Pattern.BRICK: 3, Pattern.CONCRETE: 1}, flats=0.3)
    floors, podium = count_floors(site), _podium(site, 6)
    shoulder = _split(site, "shoulder", podium, floors, 0.12, 0.4)
    shaft = _split(site, "shaft", shoulder, floors, 0.65, 0.88)
    width, depth = np.minimum(site.width * 0.88, 52), np.minimum(site.depth * 0.88, 52)
    site.storeys(rectangle(width, depth), podium, shoulder)
    width, depth = np.minimum(width * 0.85, 38), np.minimum(depth * 0.85, 38)
    cut = site.number("notch", 2.5, 3.3)
    has_notches = site.chance("notched", 0.55)
    site.storeys(notched(width, depth, cut), shoulder, shaft, where=has_notches)
    site.storeys(rectangle(width, depth), shoulder, shaft, where=~has_notches)
    width, depth = width - 2 * cut - 1.6, depth - 2 * cut - 1.6
    site.storeys(rectangle(width, depth), shaft, floors)

    step = np.clip(floors * 0.16, 3.5, 9.0)
    side = np.minimum(width, depth)
    pointed = site.chance("pointed", np.where(floors > TALL_FLOORS, 0.55, 0.25))
    site.solid(rectangle(width * 0.72, depth * 0.72), site.level(floors), step)
    spire = np.where(floors > TALL_FLOORS, site.number("spire", 0.8, 1.7), site.number("spire", 0.3, 0.6))
    top, roof = rectangle(side * 0.5, side * 0.5), np.where(pointed, Roof.HIPPED, Roof.FLAT)
    has_top = pointed | (floors > 22)
    site.solid(top, site.level(floors) + step, step * 0.8, roof=roof, rise=side * spire, where=has_top)


def glass_slab(site: Site) -> None:
    """A slab on a podium; some step back at one end. Its crown is a screen round the rooftop equipment."""
    _style(site, {Pattern.CURTAIN: 6, Pattern.RIBBON: 2, Pattern.CONCRETE: 2}, flats=0.25)
    floors, podium = count_floors(site), _podium(site, 4)
    thickness = site.number("thickness", 19, 26) + floors * 0.12
    facing = site.width >= site.depth
    width = np.minimum(site.width - 4, np.where(facing, 56, thickness))
    depth = np.minimum(site.depth - 4, np.where(facing, thickness, 56))
    stepped = site.chance("stepped", 0.45)
    shaft = np.where(stepped, _split(site, "shaft", podium, floors, 0.6, 0.88), floors)
    site.storeys(rectangle(width, depth), podium, shaft)

    lost = stepped * np.maximum(width, depth) * site.number("step", 0.18, 0.3)
    shift = lost / 2 * np.where(site.chance("side", 0.5), 1, -1)
    x, z = shift * facing, shift * ~facing
    width, depth = width - lost * facing - 1.6 * stepped, depth - lost * ~facing - 1.6 * stepped
    site.storeys(rectangle(width, depth, x, z), shaft, floors)
    screen = np.where(site.chance("broad crown", 0.5), 0.86, 0.55)
    crown = rectangle(width * screen, depth * screen, x, z)
    site.solid(crown, site.level(floors), site.number("crown", 4, 7.5))


def round_tower(site: Site) -> None:
    """A glass cylinder that narrows in steps towards its crown."""
    _style(site, {Pattern.CURTAIN: 1}, flats=0.4)
    floors, podium = count_floors(site), _podium(site, 4)
    radius = np.minimum(np.minimum(site.width, site.depth) / 2 - 1.5, WIDEST_ROUND_TOWER)
    stepped = site.chance("stepped", 0.55)
    shaft = np.where(stepped, _split(site, "shaft", podium, floors, 0.72, 0.9), floors)
    site.storeys(circle(radius, FACETS), podium, shaft)
    radius = radius * np.where(stepped, 0.8, 1)
    site.storeys(circle(radius, FACETS), shaft, floors)
    crown = site.number("crown", 4.5, 9)
    site.solid(circle(radius * 0.76, FACETS), site.level(floors), crown)
    site.solid(circle(radius * 0.5, FACETS), site.level(floors) + crown, crown * 0.7, where=floors > 30)


def chamfered_tower(site: Site) -> None:
    """An octagon whose corners are cut deeper at each of its tiers."""
    _style(site, {Pattern.CURTAIN: 5, Pattern.RIBBON: 2, Pattern.STONE: 2, Pattern.CONCRETE: 1}, flats=0.25)
    floors, podium = count_floors(site), _podium(site, 5)
    width, depth = np.minimum(site.width - 4, 44), np.minimum(site.depth - 4, 44)
    cut = np.minimum(width, depth) * site.number("chamfer", 0.14, 0.2)
    shaft = _split(site, "shaft", podium, floors, 0.6, 0.85)
    neck = np.where(floors > 30, _split(site, "neck", shaft, floors, 0.5, 0.7), floors)
    site.storeys(chamfered(width, depth, cut), podium, shaft)
    site.storeys(chamfered(width - 3, depth - 3, cut * 1.15), shaft, neck)
    site.storeys(chamfered(width - 6.5, depth - 6.5, cut * 1.2), neck, floors)
    width, depth, cut = width - 10.5, depth - 10.5, cut * 1.05
    crown = site.number("crown", 4, 6) + floors * 0.07
    site.solid(chamfered(width, depth, cut), site.level(floors), crown)
    _cap(site, np.minimum(width, depth) - cut - 1.2, site.level(floors) + crown, floors)
