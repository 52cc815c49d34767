"""Cabinets, their drawers and doors, and boxes: everything that is hollow."""

from functools import partial

from vkcity.model.builder import PRIMARY, SECONDARY
from vkcity.world.furnishing.kinds import Kind
from vkcity.world.furnishing.models.design import BOTH, DESIGNS, Design, legs, model, tray
from vkcity.world.furnishing.models.pieces import Piece, bevelled, drum, hollow, panel, sheet, slab, spun
from vkcity.world.furnishing.palette import BRASS, DARK, PAPER, STEEL, matte
from vkcity.world.furnishing.storage import BOARD, CABINETS, HANDLE, SHELVING, compartments

BEVEL = 0.011
HINGES = {Kind.LEFT_DOOR: -1, Kind.RIGHT_DOOR: 1, Kind.OPEN_LEFT_DOOR: -1, Kind.OPEN_RIGHT_DOOR: 1}
ON_LEGS = 0.13  # A carcass that starts higher than this stands on legs, and others on a plinth.


def carcass(kind: Kind, height: float | None = None) -> Design:
    """A cabinet without its drawers and doors, which are objects of their own."""
    (width, full_height, depth), (bottom, top, _) = kind.size, CABINETS[kind]
    half, back, front, height = width / 2, -depth / 2, depth / 2 - HANDLE, height or full_height
    low = bottom - BOARD
    shell = slab(half, (low, height), (back, front), without="+z")
    near = [
        shell,
        hollow(half - BOARD, (bottom, top), (back + BOARD, front), PRIMARY, mouth="+z"),
        *(panel((s * half, s * (half - BOARD)), (low, height), front, PRIMARY) for s in BOTH),
        *(panel(half - BOARD, y, front, PRIMARY) for y in ((low, bottom), (top, height))),
    ]
    for part, ((x, y, _), (across, _, _)) in compartments(kind):
        if part is not Kind.DRAWER and y > bottom:
            near.append(slab((x - across / 2, x + across / 2), (y - 0.01, y), (back + BOARD, front - 0.04)))
    base = []
    if bottom > ON_LEGS:
        base = legs(half - 0.04, depth / 2 - 0.06, low, 0.022, PRIMARY, splay=0.015)
    elif low > 0:
        base = [slab(half - 0.002, (0, low), (back + 0.002, front - 0.04), DARK, without="+y -y")]
    return Design(near + base, [shell, panel(half, (low, height), front - 0.03, PRIMARY), *base])


def with_pieces(design: Design, *pieces: Piece, far: int = 1) -> Design:
    """A design with more pieces, of which the first few show from far away."""
    return Design([*design.near, *pieces], [*design.far, *pieces[:far]])


for _kind in CABINETS:  # Those with a worktop or a basin have a model of their own, which replaces this one.
    DESIGNS[_kind] = partial(carcass, _kind)


def front_of(half: float, height: float, z: float) -> list[Piece]:
    """A board whose face is at z. Bevels outline it, where a dark gap would be too fine to draw cleanly."""
    back = z - 0.018
    return [
        bevelled(half, (0, height), (back, z), BEVEL),
        *spun([panel(half, (0, height), -back, PRIMARY)], 180),
    ]


@model
def drawer() -> Design:
    face, pine = 0.25 - HANDLE, matte(0xD6BE96)
    front = front_of(0.25, 0.22, face)
    inside = tray(0.235, 0.18, (-0.24, face - 0.019), 0.012, pine, pine)
    handle = slab(0.07, (0.14, 0.155), (face, 0.25), SECONDARY, without="-z")
    return Design([*front, handle, *inside], front[:2])


def door(hinge: int, depth: float) -> Design:
    face = depth / 2 - HANDLE
    front = front_of(0.25, 0.7, face)
    handle = slab((-hinge * 0.19, -hinge * 0.208), (0.29, 0.41), (face, depth / 2), SECONDARY, without="-z")
    return Design([*front, handle], front)


for _kind, _hinge in HINGES.items():
    DESIGNS[_kind] = partial(door, _hinge, _kind.size[2])


@model
def shelf() -> list[Piece]:
    return [slab(0.25, (0, 0.016), 0.2, without="+x -x")]


def shelves(kind: Kind, half: float, z: tuple[float, float], material: int) -> list[Piece]:
    return [slab(half, (y - BOARD, y), z, material, without="+x -x -z") for y in SHELVING[kind].heights]


@model
def bookcase() -> Design:
    shell = [
        slab(0.45, (0, 1.9), 0.15, without="-y +z"),
        hollow(0.43, (0, 1.88), (-0.135, 0.15), PRIMARY, "+z -y"),
    ]
    edges = [panel((s * 0.43, s * 0.45), (0, 1.9), 0.15, PRIMARY) for s in BOTH]
    edges += [panel(0.43, y, 0.15, PRIMARY) for y in ((0, 0.06), (1.88, 1.9))]
    lips = [panel(0.43, (y - 0.03, y), 0.15, PRIMARY) for y in SHELVING[Kind.BOOKCASE].heights]
    boards = shelves(Kind.BOOKCASE, 0.43, (-0.135, 0.15), PRIMARY)
    return Design(shell + edges + boards, shell + edges[:2] + lips)


@model
def box() -> list[Piece]:
    tape = matte(0xDCC69C)
    return [
        slab(0.22, (0, 0.338), 0.198, without="-y"),
        sheet(0.025, 0.34, 0.2, tape),
        panel(0.025, (0.25, 0.34), 0.2, tape),
        panel((0.07, 0.19), (0.05, 0.13), 0.2, PAPER),
    ]


@model
def open_box() -> list[Piece]:
    return tray(0.22, 0.34, (-0.2, 0.2), 0.006, PRIMARY, PRIMARY)


@model
def tin() -> list[Piece]:
    return [
        slab(0.072, (0, 0.055), 0.052, without="+y -y"),
        slab(0.075, (0.055, 0.069), 0.055, STEEL),
        sheet(0.06, 0.07, 0.04, PRIMARY),
    ]


@model
def open_tin() -> list[Piece]:
    return tray(0.072, 0.06, (-0.052, 0.052), 0.002, PRIMARY, STEEL)


@model
def coins() -> list[Piece]:
    piles = ((-0.016, -0.008, 0.02, BRASS), (0.015, -0.01, 0.009, STEEL), (0.003, 0.013, 0.004, BRASS))
    return [drum(0.012, (0, top), material, x, z) for x, z, top, material in piles]
