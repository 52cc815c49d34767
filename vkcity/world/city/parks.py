"""Parks: a pond, paths round it and to it, and lawns, as one partition of the block.

They are laid out on a square from -1 to 1, which is stretched over the block.
"""

from typing import NamedTuple

import numpy as np

from vkcity.arrays import Floats, Indices, Mask, Records, Seeds
from vkcity.model.faces import Faces
from vkcity.model.materials import Pattern, pack_material
from vkcity.model.plane import Points, sides, unit, within
from vkcity.model.polygons import spread
from vkcity.util.hashing import derive, uniform
from vkcity.world.city.zoning import Land
from vkcity.world.ground.covers import KERB_HEIGHT
from vkcity.world.ground.surfaces import floors

LAWN = pack_material(Pattern.GRASS, 0x4B6238)
GRAVEL = pack_material(Pattern.PATH, 0x9C8E72)
POND = pack_material(Pattern.WATER, 0x2A4A44)
GREAT_PARK_SIDE = 300.0
LAMP_ACROSS = 0.65  # In widths of the path.
WOBBLES = ((2, 0.13), (3, 0.09))  # Waves round a ring, and their height in radii.


class ParkDesign(NamedTuple):
    rings: tuple[float, ...]  # The inner radius of each path that goes round. The first is the pond's shore.
    path: float  # The width of paths.
    steps: tuple[float, ...]  # Where each side of the square is cut, between its middle and its ends.
    lamps: int  # On each ring.


POCKET = ParkDesign((0.27,), 0.07, (0.45,), 2)
GREAT = ParkDesign((0.3, 0.66), 0.022, (0.14, 0.28, 0.44, 0.6, 0.8), 20)


def is_great(blocks: Records) -> Mask:
    return np.abs(sides(blocks["inner"])).min(axis=1) > GREAT_PARK_SIDE


def _wobble(ids: Seeds, points: Points) -> Floats:
    angle = np.angle(points)
    waves = [
        size * np.sin(count * angle + uniform(ids, f"wave {count}", 0, 2 * np.pi)) for count, size in WOBBLES
    ]
    return 1 + np.sum(waves, axis=0)


def surfaces(blocks: Records, design: ParkDesign) -> tuple[Faces, Faces]:
    """Lawns and paths, and ponds, grouped by district."""
    (quads, materials, ponds), district = layout(blocks, design), blocks["district"]
    return (
        floors(district.repeat(np.prod(quads.shape[1:3])), quads.reshape(-1, 4), KERB_HEIGHT, materials),
        floors(district.repeat(ponds.shape[1]), ponds.reshape(-1, 3), KERB_HEIGHT, POND),
    )


def layout(blocks: Records, design: ParkDesign) -> tuple[Points, Seeds, Points]:
    """Quads by block, ring and step, from the path round the pond out; their materials; its triangles."""
    half = np.array([design.path / 2, *design.steps])
    along = np.concatenate([[-1], -half[::-1], half])
    turns, along = np.repeat(1j ** np.arange(4), len(along)), np.tile(along, 4)
    square, is_path_edge = (along - 1j) * turns, np.abs(along) == half[0]
    shores = np.array(design.rings)[:, None] * _wobble(blocks["id"][:, None, None], square)
    radii = np.stack([shores, shores + design.path], axis=2)
    radii = radii.reshape(len(blocks), 2 * len(design.rings), len(square))
    rings = np.where(is_path_edge, (along - 1j * radii) * turns, square / np.abs(square) * radii)
    rings = np.concatenate([rings, np.broadcast_to(square, (len(blocks), 1, len(square)))], axis=1)
    block = np.repeat(np.arange(len(blocks)), rings.shape[1] * len(square))
    rings = within(blocks["inner"][block], *_fractions(rings.ravel())).reshape(rings.shape)
    after = np.roll(rings, -1, axis=2)
    quads = np.stack([rings[:, 1:], after[:, 1:], after[:, :-1], rings[:, :-1]], axis=-1)
    is_path = (np.arange(quads.shape[1]) % 2 == 0)[:, None] | (along == -half[0])
    materials = np.tile(np.where(is_path, GRAVEL, LAWN).ravel(), len(blocks))
    middle = np.broadcast_to(blocks["inner"].mean(axis=1)[:, None], rings[:, 0].shape)
    return quads, materials, np.stack([middle, rings[:, 0], after[:, 0]], axis=-1)


def _fractions(points: Points) -> tuple[Floats, Floats]:
    return (points.real + 1) / 2, (points.imag + 1) / 2


def on_lawn(blocks: Records, block: Indices, u: Floats, v: Floats) -> Mask:
    """Whether each point, given as in `within`, is well clear of its park's paths and pond."""
    points = 2 * u - 1 + 1j * (2 * v - 1)
    wobble, great = _wobble(blocks["id"][block], points), is_great(blocks)[block]
    clear = []
    for design in (GREAT, POCKET):
        beyond = np.abs(points)[:, None] - np.array(design.rings) * wobble[:, None] - design.path / 2
        off_axes = np.minimum(np.abs(points.real), np.abs(points.imag))
        off_paths = np.minimum(np.abs(beyond).min(axis=1), off_axes)
        clear.append((off_paths > design.path) & (beyond[:, 0] > 0))
    return np.where(great, *clear)


def lamp_places(blocks: Records) -> tuple[Points, Points, Seeds]:
    """Points near the outer edge of the paths that go round, the way outwards from each, and ids."""
    blocks = blocks[blocks["land"] == Land.PARK]
    great = is_great(blocks)
    block, number = spread(np.where(great, GREAT.lamps * len(GREAT.rings), POCKET.lamps))
    ring, step = np.divmod(number, np.where(great, GREAT.lamps, POCKET.lamps)[block])
    bearing = np.exp(2j * np.pi * (step + 0.5) / np.where(great, GREAT.lamps, POCKET.lamps)[block])
    shore = np.where(great[block], np.array(GREAT.rings)[ring], POCKET.rings[0])
    across = LAMP_ACROSS * np.where(great, GREAT.path, POCKET.path)[block]
    radius = shore * _wobble(blocks["id"][block], bearing) + across
    points = within(blocks["inner"][block], *_fractions(radius * bearing))
    outward = unit(points - blocks["inner"].mean(axis=1)[block])
    return points, outward, derive(blocks["id"][block], "lamp", number)
