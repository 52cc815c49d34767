"""Models of rooftop equipment, in metres. PRIMARY is painted metal, SECONDARY the building's wall."""

from collections.abc import Callable
from enum import IntEnum
from functools import cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from vkcity.model.builder import PRIMARY, SECONDARY, Part, box, faces, fit, lathe
from vkcity.model.faces import front_quads
from vkcity.model.materials import Pattern, pack_material
from vkcity.model.meshes import Meshes
from vkcity.world.buildings.elastic import opposite, sheets

Size = tuple[float, float, float]  # Width, height and depth.

DARK = int(pack_material(Pattern.MATTE, 0x303234))
STAVES = int(pack_material(Pattern.MATTE, 0x7C6854))
SHINGLES = int(pack_material(Pattern.MATTE, 0x5C5048))
GLAZING = int(pack_material(Pattern.GLASS, 0x6C8CA0))
OPAL = int(pack_material(Pattern.MATTE, 0xCCDCE2))
CELLS = int(pack_material(Pattern.GLOSS, 0x1E2C4C))
LEAVES = int(pack_material(Pattern.FOLIAGE, 0x5A7C3A))


class RoofItem(IntEnum):
    COOLER = 0
    CHILLER = 1
    TANK = 2
    VENTS = 3
    SKYLIGHT = 4
    ROOF_LIGHT = 5
    SOLAR = 6
    GARDEN = 7
    STAIR_HEAD = 8


class RoofModel(NamedTuple):
    size: Size
    build: Callable[[bool], list[Part]]  # Its argument is true for the fine level of detail.


def _block(x: float, z: float, size: Size, materials: int | list[int] = PRIMARY) -> Part:
    width, height, depth = size
    return box((x - width / 2, 0, z - depth / 2), (x + width / 2, height, z + depth / 2), materials, "-y")


def _disc(x: float, y: float, radius: float, sides: int) -> np.ndarray:
    angle = (np.arange(sides) + 0.5) * 2 * np.pi / sides
    return np.stack([x + radius * np.cos(angle), np.full(sides, y), -radius * np.sin(angle)], axis=1)


def _cooler(fine: bool) -> list[Part]:
    return [_block(0, 0, (2.0, 1.25, 1.4)), faces([_disc(0, 1.3, 0.55, 8 if fine else 4)], DARK)]


def _chiller(fine: bool) -> list[Part]:
    parts = [_block(0, 0, (4.2, 1.95, 1.9))]
    if fine:
        parts.append(faces(opposite(front_quads(-1.9, 1.9, 0.4, 1.3, 1.0)), DARK))
    return [*parts, faces([_disc(x, 2.0, 0.58, 8 if fine else 4) for x in (-1.35, 0, 1.35)], DARK)]


def _tank(fine: bool) -> list[Part]:
    sides = 10 if fine else 5
    barrel = lathe([(1.35, 2.0), (1.28, 4.7)], sides, STAVES)
    cap = lathe([(1.45, 4.6), (0, 5.6)], sides, SHINGLES)
    feet = np.array([-0.85, 0.85])
    legs = front_quads(feet - 0.09, feet + 0.09, 0, 2, 0.9)
    if not fine:
        return [barrel, cap, sheets(legs * (1.1, 1, 0), DARK)]
    braces = [[(-x, 0, z), (-x, 0.14, z), (x, 2, z), (x, 1.86, z)] for x, z in ((-0.8, 0.86), (0.8, 0.82))]
    frame = opposite(np.concatenate([legs, braces]))
    deck = box((-1.3, 1.9, -1.3), (1.3, 2.05, 1.3), DARK)
    return [barrel, cap, deck, sheets(np.concatenate([frame, frame[..., ::-1]]), DARK)]


def _vents(fine: bool) -> list[Part]:
    duct = _block(-0.35, 0, (1.7, 0.6, 0.8))
    cowl = lathe([(0.22, 0), (0.22, 1.0), (0, 1.2)], 6, centre=(0.88, 0, 0))
    return [duct, cowl] if fine else [duct]


def _lantern(size: Size, glazing: int) -> list[Part]:
    x, height, z = size[0] / 2, size[1], size[2] / 2
    slope = [(x, 0, z), (x, 0, -z), (0, height, -z), (0, height, z)]
    return [faces(opposite([slope]), glazing), faces(opposite([[(-x, 0, z), (x, 0, z), (0, height, z)]]))]


def _solar(fine: bool) -> list[Part]:
    rows = (-0.3, 1.5)
    panels = [[(-2, 0, z), (2, 0, z), (2, 0.6, z - 1.2), (-2, 0.6, z - 1.2)] for z in rows]
    backs = [[(2, 0, z - 1.2), (-2, 0, z - 1.2), (-2, 0.6, z - 1.2), (2, 0.6, z - 1.2)] for z in rows]
    ends = [[(x, 0, z), (x, 0, z - 1.2), (x, 0.6, z - 1.2)] for z in rows for x in (-2, 2)]
    return [faces(panels, CELLS), faces(backs), *([sheets(ends)] if fine else [])]


def _garden(fine: bool) -> list[Part]:
    bed = _block(0, 0, (3.8, 0.45, 2.8), [STAVES, STAVES, LEAVES, STAVES, STAVES])
    shrub = lathe([(0.45, 0.4), (0.75, 0.9), (0.5, 1.4), (0, 1.6)], 5, LEAVES, (0.9, 0, 0.3))
    return [bed, shrub] if fine else [bed]


def _stair_head(fine: bool) -> list[Part]:
    hut = box((-1.3, 0, -1.7), (1.3, 2.7, 1.65), [SECONDARY, SECONDARY, SHINGLES, SECONDARY, SECONDARY], "-y")
    door = faces(front_quads(-0.45, 0.45, 0, 2.05, 1.7), DARK)
    return [hut, door] if fine else [hut]


ITEMS = {
    RoofItem.COOLER: RoofModel((2.0, 1.3, 1.4), _cooler),
    RoofItem.CHILLER: RoofModel((4.2, 2.0, 2.0), _chiller),
    RoofItem.TANK: RoofModel((2.9, 5.6, 2.9), _tank),
    RoofItem.VENTS: RoofModel((2.4, 1.2, 0.8), _vents),
    RoofItem.SKYLIGHT: RoofModel((1.5, 0.55, 2.2), lambda _: _lantern((1.5, 0.55, 2.2), GLAZING)),
    RoofItem.ROOF_LIGHT: RoofModel((2.2, 0.7, 4.8), lambda _: _lantern((2.2, 0.7, 4.8), OPAL)),
    RoofItem.SOLAR: RoofModel((4.0, 0.6, 3.0), _solar),
    RoofItem.GARDEN: RoofModel((3.8, 1.6, 2.8), _garden),
    RoofItem.STAIR_HEAD: RoofModel((2.6, 2.7, 3.4), _stair_head),
}


@cache
def item_meshes(fine: bool) -> Meshes:
    return Meshes.join([fit(ITEMS[item].build(fine), ITEMS[item].size) for item in RoofItem])


@cache
def helipad_mesh() -> Meshes:
    deck = faces([_disc(0, 1, 0.5, 12)], pack_material(Pattern.HELIPAD, 0x4A5054))
    deck.vertices["uv"] = deck.vertices["position"][:, ::2] * (1, -1) + 0.5
    upper, lower = _disc(0, 1, 0.5, 12), _disc(0, 0, 0.44, 12)
    skirt = np.stack([lower, np.roll(lower, -1, axis=0), np.roll(upper, -1, axis=0), upper], axis=1)
    return fit([deck, faces(skirt, DARK)])


@cache
def mast_mesh() -> Meshes:
    """A radio mast on a broad foot, in alternating bands of the instance's two materials."""
    profile = ((0.5, 0.0), (0.26, 0.14), (0.2, 0.42), (0.14, 0.7), (0.05, 1.0))
    return fit([lathe(ends, 4, (PRIMARY, SECONDARY)[at % 2]) for at, ends in enumerate(pairwise(profile))])
