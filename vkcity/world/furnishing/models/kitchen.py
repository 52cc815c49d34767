"""Kitchen units, appliances and tableware."""

from vkcity.model.builder import PRIMARY, SECONDARY
from vkcity.world.furnishing.kinds import Kind
from vkcity.world.furnishing.models.cabinets import carcass, with_pieces
from vkcity.world.furnishing.models.design import Design, model, tap
from vkcity.world.furnishing.models.pieces import (
    Piece,
    basin,
    disc,
    drum,
    panel,
    rod,
    sheet,
    slab,
    tilted,
    turned,
)
from vkcity.world.furnishing.palette import BLACK_GLASS, DARK, GREY, PAPER, SOIL, STEEL, glossy, matte


def under_worktop(kind: Kind) -> Design:
    return with_pieces(carcass(kind, 0.865), slab(0.3, (0.865, 0.9), 0.31, SECONDARY))


@model
def counter() -> Design:
    return under_worktop(Kind.COUNTER)


@model
def drawer_counter() -> Design:
    return under_worktop(Kind.DRAWER_COUNTER)


@model
def sink() -> Design:
    return with_pieces(
        carcass(Kind.SINK, 0.74),
        slab(0.3, (0.74, 0.865), (-0.31, 0.285), without="+y -y"),
        slab(0.3, (0.865, 0.9), 0.31, SECONDARY, without="+y -y"),
        basin(0.3, (0.75, 0.9), (-0.22, 0.28), 0.07, STEEL, roundness=0.2),
        *(sheet(0.3, 0.9, z, SECONDARY) for z in ((-0.31, -0.22), (0.28, 0.31))),
        *tap(0.9, -0.255, 0.245, 0.18),
        far=3,
    )


@model
def stove() -> list[Piece]:
    rings = [disc((x, z, 0), 0.085, GREY) for x in (-0.14, 0.14) for z in (-0.12, 0.14)]
    return [
        slab(0.3, (0, 0.88), (-0.31, 0.27), without="+y -y"),
        slab(0.3, (0.88, 0.898), (-0.31, 0.29), BLACK_GLASS),
        panel(0.26, (0.22, 0.7), 0.272, BLACK_GLASS),
        slab(0.24, (0.71, 0.73), (0.27, 0.31), STEEL, without="-z"),
        *tilted(rings, -90, (0, 0.9, 0)),
        *(disc((x, 0.81, 0.273), 0.02, DARK, sides=8) for x in (-0.22, -0.13, 0.13, 0.22)),
        panel(0.06, (0.79, 0.83), 0.272, DARK),
        panel(0.3, (0.15, 0.158), 0.272, GREY),
    ]


@model
def hood() -> list[Piece]:
    return [
        slab(0.3, (0.1, 0.17), 0.23, STEEL, without="-z"),
        slab(0.13, (0.17, 0.6), (-0.23, 0.03), STEEL, without="-y -z"),
        slab(0.26, (0.09, 0.1), 0.19, DARK, without="+y"),
        panel(0.3, (0, 0.1), -0.228, STEEL),
    ]


@model
def tiles() -> Design:
    rows = []
    for row in range(5):
        y = (0.112 * row + 0.002, 0.112 * row + 0.11)
        for x in ((-0.3, -0.1, 0.1), (-0.4, -0.2, 0, 0.2))[row % 2]:
            rows.append(panel((max(x, -0.3) + 0.002, min(x + 0.2, 0.3) - 0.002), y, 0.004, PRIMARY))
    grout = slab(0.3, (0, 0.56), (-0.004, 0.002), matte(0xB4B2AC), without="-z")
    return Design([grout, *rows], [panel(0.3, (0, 0.56), 0.004, PRIMARY)])


@model
def microwave() -> list[Piece]:
    return [
        slab(0.23, (0, 0.27), (-0.17, 0.166), without="-y"),
        panel((-0.21, 0.1), (0.03, 0.24), 0.168, BLACK_GLASS),
        panel((0.125, 0.21), (0.19, 0.23), 0.168, DARK),
        *(disc((0.167, y, 0.168), 0.022, GREY, sides=8) for y in (0.06, 0.13)),
    ]


@model
def kettle() -> list[Piece]:
    return [
        turned(((0.078, 0), (0.072, 0.1), (0.052, 0.19), (0.012, 0.205), (0, 0.22)), 10),
        rod((-0.06, 0.1, 0), (-0.095, 0.18, 0), 0.014, PRIMARY),
        rod((0.04, 0.185, 0), (0.1, 0.175, 0), 0.01, DARK),
        rod((0.098, 0.18, 0), (0.085, 0.04, 0), 0.011, DARK),
    ]


@model
def pot() -> list[Piece]:
    return [
        turned(((0.095, 0), (0.104, 0.105), (0.104, 0.105), (0.06, 0.122), (0, 0.128)), 12),
        drum(0.016, (0.125, 0.15), DARK, sides=6),
        slab(0.14, (0.085, 0.097), 0.025, DARK),
    ]


@model
def plate() -> list[Piece]:
    return [turned(((0.07, 0), (0.12, 0.025), (0.12, 0.025), (0.075, 0.007), (0, 0.005)), 12)]


@model
def mug() -> list[Piece]:
    x = -0.018
    return [
        turned(((0.036, 0), (0.042, 0.095), (0.042, 0.095), (0.036, 0.095), (0.036, 0.075)), 8, at=(x, 0, 0)),
        *tilted([disc((0, 0, 0), 0.038, SOIL, sides=8)], -90, (x, 0.078, 0)),
        *(rod((0.02, y, 0), (0.054, y, 0), 0.006, PRIMARY) for y in (0.028, 0.074)),
        rod((0.053, 0.024, 0), (0.053, 0.078, 0), 0.006, PRIMARY),
    ]


@model
def bottle() -> list[Piece]:
    glass = glossy(0x24452C)
    return [
        turned(((0.036, 0), (0.036, 0.17), (0.014, 0.22), (0.013, 0.26)), 8, glass),
        drum(0.015, (0.26, 0.3), PRIMARY, sides=6),
        rod((0, 0.05, 0), (0, 0.14, 0), 0.0374, PAPER, sides=8),
    ]


@model
def fruit_bowl() -> list[Piece]:
    ball = ((0, -0.038), (0.033, -0.02), (0.033, 0.02), (0, 0.038))
    fruit = (
        (-0.05, 0.065, 0.02, 0xE08A1E),
        (0.04, 0.065, 0.045, 0xB8321F),
        (0.02, 0.066, -0.05, 0x8FB040),
        (0, 0.092, 0.005, 0xE8A22A),
    )
    return [
        turned(((0.05, 0), (0.105, 0.035), (0.13, 0.075), (0.13, 0.075), (0.09, 0.035), (0, 0.025)), 10),
        *(turned(ball, 6, matte(colour), (x, y, z)) for x, y, z, colour in fruit),
    ]
