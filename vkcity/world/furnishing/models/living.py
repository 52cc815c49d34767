"""Seats, tables and beds."""

from vkcity.model.builder import PRIMARY, SECONDARY
from vkcity.world.furnishing.models.design import BOTH, Design, legs, model
from vkcity.world.furnishing.models.pieces import (
    Piece,
    disc,
    drum,
    panel,
    polygon,
    rod,
    slab,
    soft,
    spun,
    tilted,
)
from vkcity.world.furnishing.palette import DARK, SHEETS, TIMBER, screen


@model
def sofa() -> Design:
    frame = [
        slab(0.9, (0.12, 0.74), (-0.44, -0.3), without="+x -x -y"),
        slab(0.9, (0.12, 0.29), (-0.3, 0.42), without="+x -x -y -z"),
    ]
    arms = [soft((s * 0.87, s * 1.05), (0.11, 0.62), 0.45, radius=0.05) for s in BOTH]
    seats = [soft((s * 0.004, s * 0.87), (0.28, 0.45), (-0.28, 0.45), radius=0.05) for s in BOTH]
    backs = [soft((s * 0.004, s * 0.87), (0, 0.41), 0.08, radius=0.06) for s in BOTH]
    cushion = tilted([soft(0.19, (0, 0.34), 0.055, SECONDARY, radius=0.07)], -22)
    near = [
        *frame,
        *arms,
        *seats,
        *tilted(backs, -10, (0, 0.42, -0.22)),
        *(piece for s in BOTH for piece in spun(cushion, -s * 22, (s * 0.63, 0.44, 0.02))),
        *legs(0.96, 0.37, 0.12, 0.028, TIMBER),
    ]
    far = [slab(0.87, (0.11, 0.82), (-0.44, -0.2)), slab(0.87, (0.11, 0.45), (-0.2, 0.45)), *arms]
    return Design(near, far)


@model
def armchair() -> list[Piece]:
    return [
        soft(0.28, (0.22, 0.44), (-0.26, 0.39), radius=0.05),
        *tilted([soft(0.3, (0, 0.61), 0.07, radius=0.06)], -9, (0, 0.22, -0.23)),
        *(soft((s * 0.28, s * 0.4), (0.2, 0.6), (-0.33, 0.36), radius=0.045) for s in BOTH),
        *legs(0.36, 0.32, 0.22, 0.022, SECONDARY, splay=0.04),
    ]


@model
def coffee_table() -> list[Piece]:
    return [
        soft(0.525, (0.365, 0.4), 0.275, radius=0.012),
        *legs(0.48, 0.24, 0.365, 0.022, PRIMARY, splay=0.05),
        slab(0.45, (0.14, 0.155), 0.21),
    ]


@model
def side_table() -> list[Piece]:
    leg = [rod((0, 0, 0.19), (0, 0.49, 0.12), 0.014, SECONDARY)]
    return [
        drum(0.22, (0.49, 0.52), PRIMARY, sides=16),
        *(piece for step in range(3) for piece in spun(leg, step * 120)),
        *tilted([disc((0, 0, 0), 0.22, PRIMARY, sides=16)], 90, (0, 0.49, 0)),
    ]


@model
def dining_table() -> list[Piece]:
    return [
        soft(0.8, (0.715, 0.75), 0.45, radius=0.01),
        *legs(0.745, 0.4, 0.715, 0.036, SECONDARY),
        slab(0.745, (0.65, 0.715), 0.4, SECONDARY, without="+y -y"),
    ]


@model
def chair() -> Design:
    seat = soft(0.215, (0.43, 0.475), (-0.17, 0.24), SECONDARY, radius=0.02)
    back = tilted([slab(0.2, (0, 0.15), 0.01)], -8, (0, 0.705, -0.2))
    frame = legs(0.19, 0.19, 0.43, 0.022, PRIMARY)
    near = [
        seat,
        *back,
        *frame,
        *(rod((s * 0.19, 0.43, -0.19), (s * 0.19, 0.84, -0.218), 0.02, PRIMARY) for s in BOTH),
        slab(0.19, (0.57, 0.61), (-0.21, -0.195), without="+x -x"),
        slab(0.195, (0.385, 0.43), 0.195),
    ]
    far = [seat, slab(0.2, (0.43, 0.86), (-0.21, -0.18), without="+x -x"), *frame]
    return Design(near, far)


def any_bed(half: float, top: float, end: float, pillows: list[tuple[float, float]]) -> Design:
    head = slab(half, (0, top), (-end, 0.06 - end), without="-y")
    base = slab(half - 0.02, (0.14, 0.32), (0.06 - end, end - 0.01), without="-z")
    duvet = soft(half - 0.008, (0.27, 0.56), (0.62 - end, end - 0.005), SHEETS, radius=0.06)
    throw = soft(half, (0.25, 0.575), (end - 0.95, end - 0.16), SECONDARY, radius=0.06)
    near = [
        head,
        base,
        duvet,
        throw,
        soft(half - 0.04, (0.3, 0.51), (0.06 - end, 0.8 - end), SHEETS),
        *tilted([soft(x, 0.06, 0.21, SHEETS, radius=0.09) for x in pillows], 22, (0, 0.6, 0.3 - end)),
        *(rod((x, 0, end - 0.1), (x, 0.14, end - 0.1), 0.035, PRIMARY) for x in (0.08 - half, half - 0.08)),
    ]
    mattress = slab(half - 0.03, (0.32, 0.56), (0.06 - end, end - 0.02), SHEETS)
    return Design(near, [head, base, mattress, throw])


@model
def bed() -> Design:
    return any_bed(0.8, 1.0, 1.05, [(-0.7, -0.04), (0.04, 0.7)])


@model
def single_bed() -> Design:
    return any_bed(0.48, 0.9, 1.0, [(-0.33, 0.33)])


@model
def television() -> list[Piece]:
    z = 0.017
    return [
        slab(0.575, (0.07, 0.73), 0.015, DARK),
        panel(0.562, (0.085, 0.717), z, screen(0x86B4DC)),
        polygon([(-0.562, 0.27), (0.2, 0.27), (-0.2, 0.56), (-0.562, 0.36)], z + 0.001, screen(0x566F94)),
        polygon([(-0.1, 0.27), (0.562, 0.27), (0.562, 0.38), (0.3, 0.48)], z + 0.002, screen(0x3E6A58)),
        panel(0.562, (0.085, 0.27), z + 0.001, screen(0x2F6F94)),
        slab(0.05, (0.012, 0.07), 0.012, DARK, without="+y -y"),
        slab(0.22, (0, 0.012), 0.1, DARK, without="-y"),
    ]
