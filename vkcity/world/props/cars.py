"""Cars. Each points along +X with its wheels on y = 0, and its body takes the instance's first material."""

from enum import IntEnum
from functools import cache
from typing import NamedTuple

import numpy as np

from vkcity.arrays import Floats, Seeds, normalised
from vkcity.model.builder import PRIMARY, Part, faces
from vkcity.model.faces import grid_quads
from vkcity.model.instances import Batch
from vkcity.model.materials import Label, Pattern, pack_material
from vkcity.model.plane import Points, lerp
from vkcity.util.hashing import choose
from vkcity.world.props.models import Detail, PropModel, boxes, smooth

GLASS = pack_material(Pattern.GLASS, 0x141A20)
TRIM = pack_material(Pattern.MATTE, 0x141415)
ALLOY = pack_material(Pattern.METAL, 0xA8ABAE)
HEADLAMP = pack_material(Pattern.GLOSS, 0xDDE2E4)
TAIL_LAMP = pack_material(Pattern.GLOSS, 0x8E1010)
PLATE = pack_material(Pattern.MATTE, 0xD8D6C8)
TAXI_SIGN = pack_material(Pattern.SIGN, 0xF4E6B0)
TAXI_YELLOW = 0xE8B018
# Colours, by how many cars in a hundred have them.
COLOURS = {
    0xE4E4E0: 22, 0x16171A: 18, 0x55595E: 15, 0xA4A8AC: 14, 0x1E3560: 8, 0x8E1A1A: 8,
    0x3F6C9C: 4, 0x24402F: 3, 0x9C8C70: 3, 0x521A24: 3, 0xC05A1C: 2,
}  # fmt: skip
UNTIL = (65.0, 170.0, 480.0)
SILL = 0.2
WHEEL_SIDES = 12
TYRE_WIDTH = 0.22


class BodyStyle(IntEnum):
    SALOON = 0
    HATCHBACK = 1
    SUV = 2
    VAN = 3
    TAXI = 4


BODY_WEIGHTS = (30, 30, 26, 9, 5)


class BodyShape(NamedTuple):
    """In metres. `cabin` is the x of the rear window's foot, the roof's ends and the windscreen's foot."""

    length: float
    width: float
    belt: float
    roof: float
    cabin: tuple[float, float, float, float]
    pillar: float
    wheel: float  # Its radius.
    panelled: bool = False  # No windows behind the pillar.


SALOON = BodyShape(4.65, 1.8, 0.94, 1.44, (-1.62, -0.95, 0.3, 1.08), -0.25, 0.33)
SHAPES = {
    BodyStyle.SALOON: SALOON,
    BodyStyle.HATCHBACK: BodyShape(4.05, 1.76, 0.95, 1.47, (-1.88, -1.42, 0.25, 1.02), -0.35, 0.31),
    BodyStyle.SUV: BodyShape(4.6, 1.88, 1.1, 1.7, (-2.16, -1.82, 0.38, 1.05), -0.35, 0.37),
    BodyStyle.VAN: BodyShape(5.1, 1.94, 1.18, 2.1, (-2.47, -2.42, 1.1, 1.8), 0.45, 0.35, panelled=True),
    BodyStyle.TAXI: SALOON,
}


def _sections(shape: BodyShape) -> Floats:
    """Cross-sections from tail to nose, each from the right sill over the roof to the left one."""
    half, belt, roof, (foot, back, front, screen) = shape.length / 2, shape.belt, shape.roof, shape.cabin
    rows = [  # x, share of the width, bottom, belt, top
        (-half, 0.88, SILL + 0.14, belt - 0.14, belt - 0.1),
        (0.3 * foot - 0.7 * half, 0.97, SILL, belt - 0.02, belt + 0.02),
        (foot, 1, SILL, belt, belt + 0.04),
        (back, 1, SILL, belt, roof - 0.03),
        (shape.pillar - 0.06, 1, SILL, belt, roof),
        (shape.pillar + 0.06, 1, SILL, belt, roof),
        (front, 1, SILL, belt, roof - 0.03),
        (screen, 1, SILL, belt - 0.02, belt + 0.03),
        (half - 0.28, 0.96, SILL, belt - 0.16, belt - 0.1),
        (half, 0.8, SILL + 0.08, belt - 0.28, belt - 0.24),
    ]
    x, share, bottom, waist, top = np.array(rows).T
    tumble = 0.88 - (0.05 if shape.panelled else 0.26) * (top - waist)
    y = np.stack([bottom, lerp(bottom, waist, 0.6), waist, top - 0.035, top], axis=1)
    z = np.stack(np.broadcast_arrays(0.95, 1.0, 0.94, tumble, tumble - 0.1), axis=1) * share[:, None]
    y, z = np.hstack([y, y[:, ::-1]]), np.hstack([z, -z[:, ::-1]]) * shape.width / 2
    return np.stack(np.broadcast_arrays(x[:, None], y, z), axis=-1)


def _panels(shape: BodyShape) -> Seeds:
    """The packed material of each panel between two sections."""
    materials = np.full((9, 9), PRIMARY, np.uint32)
    materials[np.ix_([5, 6] if shape.panelled else [3, 5, 6], [2, 6])] = GLASS
    materials[[6] if shape.panelled else [2, 6], 4] = GLASS
    materials[4, [2, 6]] = PRIMARY if shape.panelled else TRIM
    return materials


def _shell(sections: Floats, panels: Seeds, along: list[int], around: list[int], used: tuple) -> list[Part]:
    """A body lofted through the sections `along` and their points `around`. `used` indexes `panels`."""
    grid = sections[np.ix_(along, around)]
    normals = normalised(np.cross(np.gradient(grid, axis=0), np.gradient(grid, axis=1)))
    corners, normals = (grid_quads(values)[:, (0, 3, 2, 1)] for values in (grid, normals))
    return [smooth(corners, normals, panels[np.ix_(*used)].ravel()), faces([grid[0], grid[-1, ::-1]])]


def _wheels(shape: BodyShape, sides: int, detailed: bool) -> list[Part]:
    rim = np.exp(2j * np.pi * np.arange(sides) / sides)
    hubs = np.array([-0.29, 0.31]) * shape.length + 1j * shape.wheel

    def discs(radius: float, z: float) -> Floats:
        points = hubs[:, None] + radius * rim
        right = np.stack(np.broadcast_arrays(points.real, points.imag.clip(0), z), axis=-1)
        return np.concatenate([right, right[:, ::-1] * (1, 1, -1)])

    side = shape.width / 2
    outer = discs(shape.wheel, side + 0.025)
    if not detailed:
        return [faces(outer, TRIM)]
    inner, arches = discs(shape.wheel, side - TYRE_WIDTH), discs(shape.wheel + 0.06, side + 0.004)
    arches[..., 1] = arches[..., 1].clip(SILL)
    tread = np.stack([inner, np.roll(inner, -1, axis=1), np.roll(outer, -1, axis=1), outer], axis=2)
    flats = np.concatenate([outer, arches, discs(0.64 * shape.wheel, side + 0.032)])
    return [faces(flats, np.repeat([TRIM, TRIM, ALLOY], 4)), faces(tread.reshape(-1, 4, 3), TRIM)]


def _fittings(shape: BodyShape, body: BodyStyle) -> Part:
    half, side, belt, screen = shape.length / 2, shape.width / 2, shape.belt, shape.cabin[3]
    paired = [
        ((half - 0.16, belt - 0.39, 0.46 * side), (half + 0.012, belt - 0.27, 0.82 * side), HEADLAMP),
        ((-half - 0.012, belt - 0.28, 0.5 * side), (-half + 0.05, belt - 0.15, 0.89 * side), TAIL_LAMP),
        ((screen - 0.3, belt, 0.92 * side), (screen - 0.21, belt + 0.11, side + 0.11), PRIMARY),  # Mirrors.
    ]
    mirrored = [((*low[:2], -high[2]), (*high[:2], -low[2]), colour) for low, high, colour in paired]
    single = [
        ((half, SILL + 0.14, -0.4 * side), (half + 0.01, belt - 0.3, 0.4 * side), TRIM),
        ((-half - 0.01, belt - 0.42, -0.25), (-half, belt - 0.3, 0.25), PLATE),
        ((-half + 0.3, SILL - 0.04, -0.8 * side), (half - 0.35, SILL + 0.02, 0.8 * side), TRIM),
    ]
    if body == BodyStyle.TAXI:
        single.append(((-0.3, shape.roof - 0.02, -0.24), (-0.14, shape.roof + 0.13, 0.24), TAXI_SIGN))
    return boxes(*paired, *mirrored, *single)


def _detail(body: BodyStyle) -> Detail:
    shape = SHAPES[body]
    sections, panels, every = _sections(shape), _panels(shape), list(range(10))
    near = _shell(sections, panels, every, every, (every[:-1], every[:-1]))
    some, some_panels = [0, 2, 3, 6, 7, 9], [0, 2, 3, 6, 7]
    middle = _shell(sections, panels, some, some, (some_panels, [0, 2, 4, 6, 8]))
    far = _shell(sections, panels, some, [0, 3, 6, 9], (some_panels, [0, 4, 8]))
    wheels = _wheels(shape, WHEEL_SIDES, detailed=True)
    return [[*near, *wheels, _fittings(shape, body)], [*middle, *_wheels(shape, 6, detailed=False)], far]


@cache
def car_model() -> PropModel:
    """Its variants are numbered as `BodyStyle`."""
    return PropModel.of([_detail(body) for body in BodyStyle], UNTIL)


def cars(points: Points, headings: Points, height: float, ids: Seeds) -> Batch:
    """Cars whose bodies and colours follow from their ids."""
    body = choose(ids, "body", list(BodyStyle), BODY_WEIGHTS)
    colour = choose(ids, "colour", list(COLOURS), list(COLOURS.values()))
    materials = pack_material(Pattern.GLOSS, np.where(body == BodyStyle.TAXI, TAXI_YELLOW, colour))[:, None]
    instances = car_model().instances(points, headings, ids, height=height, variant=body, material=materials)
    return car_model().batch(instances, Label.CAR)
