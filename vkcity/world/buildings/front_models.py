"""Meshes that are mounted on walls. Each has its back at z = -0.5 of the unit box."""

from functools import cache

import numpy as np
from numpy.typing import ArrayLike

from vkcity.model.builder import PRIMARY, SECONDARY, Part, box, combine, faces, fit
from vkcity.model.faces import front_quads
from vkcity.model.materials import Pattern, pack_material
from vkcity.model.meshes import Meshes
from vkcity.world.buildings.elastic import sheets

MOST_STOREYS = 12  # In one stack of balconies or one fire escape.
SIGN_WIDTH, SIGN_BOTTOM, SIGN_DEPTH = 0.8, 0.5, 0.12  # In the unit box of a shop front.
IRON = int(pack_material(Pattern.MATTE, 0x2A2A2C))
RAIL = 0.31  # The height of a railing, in floors.


def panels(extents: ArrayLike, z: float, materials: int = PRIMARY) -> Part:
    """Upright rectangles, each given as left, right, bottom and top, that face +Z."""
    return faces(_upright(extents, z), materials)


def _upright(extents: ArrayLike, z: float) -> np.ndarray:
    left, right, bottom, top = np.transpose(extents)
    return front_quads(left, right, bottom, top, z)


def _round_three_sides(extents: ArrayLike) -> np.ndarray:
    """The same rectangles on the front and on both ends of the unit box."""
    front = _upright(extents, 0.5)
    return np.concatenate([front, front[..., ::-1] * (1, 1, -1), front[..., ::-1] * (-1, 1, 1)])


@cache
def band_mesh() -> Meshes:
    return fit([box((-0.5, 0, -0.5), (0.5, 1, 0.5), without="-z")])


@cache
def shop_meshes() -> Meshes:
    """Three shop fronts: a sign (SECONDARY) alone, over an awning (PRIMARY), and with a blade sign."""
    low, high = (-SIGN_WIDTH / 2, SIGN_BOTTOM, -0.5), (SIGN_WIDTH / 2, 1, SIGN_DEPTH - 0.5)
    sign = box(low, high, [IRON] * 4 + [SECONDARY], "-z")
    cloth = [
        [(-0.5, 0.14, 0.5), (0.5, 0.14, 0.5), (0.5, 0.48, -0.5), (-0.5, 0.48, -0.5)],
        [(-0.5, 0, 0.5), (0.5, 0, 0.5), (0.5, 0.14, 0.5), (-0.5, 0.14, 0.5)],
    ]
    ends = [[(x, 0.14, 0.5), (x, 0.14, -0.5), (x, 0.48, -0.5)] for x in (-0.5, 0.5)]
    blade = box((0.46, 0.35, -0.5), (0.48, 1, 0.15), [SECONDARY, SECONDARY, IRON, IRON, IRON], "-z")
    return Meshes.join([fit([sign]), fit([sign, sheets(cloth), sheets(ends)]), fit([sign, blade])])


def _stacks(storey: Part, last: Part) -> Meshes:
    """Mesh n stacks n copies of `storey` with `last` on top. Both are modelled one unit high."""
    meshes = []
    for below in range(MOST_STOREYS):
        vertices, triangles = combine([storey] * below + [last])
        level = np.minimum(np.arange(len(vertices)) // len(storey.vertices), below)
        vertices["position"][:, 1] = (vertices["position"][:, 1] + level) / (below + 1)
        meshes.append(Meshes.single(vertices, triangles))
    return Meshes.join(meshes)


@cache
def balcony_meshes(fine: bool) -> Meshes:
    """Slabs (PRIMARY) with solid railings (SECONDARY)."""
    if fine:
        slab = box((-0.5, 0, -0.5), (0.5, 0.05, 0.5), without="-z")
        storey = combine([slab, sheets(_round_three_sides([(-0.5, 0.5, 0.05, RAIL)]), SECONDARY)])
    else:
        sides = [SECONDARY, SECONDARY, PRIMARY, PRIMARY, SECONDARY]
        storey = box((-0.5, 0, -0.5), (0.5, RAIL, 0.5), sides, "-z")
    return _stacks(storey, storey)


@cache
def fire_escape_meshes() -> Meshes:
    deck = [(-0.5, 0, 0.5), (0.5, 0, 0.5), (0.5, 0, -0.5), (-0.5, 0, -0.5)]
    bars = [(-0.5, 0.5, RAIL - 0.02, RAIL), (-0.5, 0.5, 0.14, 0.155), (-0.5, 0.5, 0, 0.035)]
    posts = _upright([(x - 0.005, x + 0.005, 0, RAIL) for x in np.linspace(-0.495, 0.495, 5)], 0.46)
    landing = sheets(np.concatenate([[deck], _round_three_sides(bars), posts]), IRON)
    flight = [
        [(-0.3, 0, 0.4), (0.3, 1, 0.4), (0.3, 1, -0.1), (-0.3, 0, -0.1)],
        [(-0.3, 0, 0.4), (-0.26, 0, 0.4), (0.34, 1, 0.4), (0.3, 1, 0.4)],
    ]
    return _stacks(combine([landing, sheets(flight, IRON)]), landing)
