"""What models share: their registry, and a few assemblies of pieces."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from vkcity.world.furnishing.kinds import Kind
from vkcity.world.furnishing.models.pieces import Piece, hollow, rod, sheet, slab
from vkcity.world.furnishing.palette import STEEL

FAR_TRIANGLES = 40
BOTH = (-1, 1)


class Design(NamedTuple):
    near: list[Piece]
    far: list[Piece]  # Drawn in their coarse shapes.


DESIGNS: dict[Kind, Callable[[], Design]] = {}


def model(build: Callable[[], Design | list[Piece]]) -> Callable[[], Design]:
    """Register the model of the kind that the function is named after. Without a far level it gets one."""

    def design() -> Design:
        built = build()
        return built if isinstance(built, Design) else Design(built, _first_few(built))

    DESIGNS[Kind[build.__name__.upper()]] = design
    return design


def _first_few(pieces: list[Piece]) -> list[Piece]:
    """The leading pieces that fit the far level's triangle budget. Models list their main pieces first."""
    spent = np.cumsum([len(piece.coarse.triangles) for piece in pieces])
    return pieces[: np.searchsorted(spent, FAR_TRIANGLES, side="right")]


def legs(x: float, z: float, height: float, radius: float, material: int, splay: float = 0.0) -> list[Piece]:
    """Four legs, with their feet at plus and minus x and z."""
    return [
        rod((a * x, 0, b * z), (a * (x - splay), height, b * (z - splay)), radius, material)
        for a in BOTH
        for b in BOTH
    ]


def tray(x: float, height: float, z: tuple[float, float], wall: float, outer: int, inner: int) -> list[Piece]:
    """A box that is open at the top."""
    back, front = z[0] + wall, z[1] - wall
    return [
        slab(x, (0, height), z, outer, without="+y"),
        hollow(x - wall, (height * 0.05, height), (back, front), inner, mouth="+y"),
        *(sheet((side * (x - wall), side * x), height, z, outer) for side in BOTH),
        *(sheet(x - wall, height, span, outer) for span in ((z[0], back), (front, z[1]))),
    ]


def tap(y: float, z: float, height: float, reach: float) -> list[Piece]:
    top = y + height
    path = [(0, y, z), (0, top - 0.03, z), (0, top, z + reach / 2), (0, top - 0.03, z + reach)]
    return [rod(path[step], path[step + 1], 0.013, STEEL) for step in range(3)]
