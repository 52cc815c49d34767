"""Rugs, pictures, plants and books."""

from vkcity.model.builder import PRIMARY, SECONDARY
from vkcity.world.furnishing.models.design import BOTH, Design, model
from vkcity.world.furnishing.models.pieces import (
    Piece,
    disc,
    drum,
    leaf,
    panel,
    polygon,
    rod,
    sheet,
    slab,
    soft,
    spun,
    tilted,
    turned,
)
from vkcity.world.furnishing.palette import DARK, GREENS, GREY, PAPER, SHEETS, SOIL, TIMBER, matte

GOLDEN_ANGLE = 137.5  # Leaves this far apart never line up.


@model
def rug() -> list[Piece]:
    diamond = [(0, -0.3), (0.24, 0), (0, 0.3), (-0.24, 0)]
    pattern = [polygon([(x + shift, y) for x, y in diamond], 0, SECONDARY) for shift in (-0.54, 0, 0.54)]
    return [
        slab(1.1, (0, 0.006), 0.75, without="-y"),
        sheet(1.02, 0.008, 0.67, SECONDARY),
        sheet(0.92, 0.01, 0.57, PRIMARY),
        *tilted(pattern, -90, (0, 0.012, 0)),
    ]


@model
def striped_rug() -> list[Piece]:
    stripes = ((1.0, 1.1), (0.78, 0.86), (0.62, 0.7))
    return [
        slab(1.1, (0, 0.01), 0.75, without="-y"),
        *(sheet((s * inner, s * outer), 0.012, 0.75, SECONDARY) for inner, outer in stripes for s in BOTH),
    ]


def framed(half: float, height: float, material: int) -> list[Piece]:
    return [
        slab(half, (0, height), (-0.015, 0.008), material, without="-z"),
        panel(half - 0.028, (0.028, height - 0.028), 0.009, PAPER),
    ]


@model
def picture() -> list[Piece]:
    """Hills under a low sun."""
    middle_hill = [(-0.24, 0.08), (0.42, 0.08), (0.42, 0.3), (0.26, 0.35), (0.02, 0.25)]
    return [
        *framed(0.5, 0.7, SECONDARY),
        panel(0.42, (0.08, 0.62), 0.01, matte(0xE6CFA8)),
        disc((0.17, 0.46, 0.011), 0.075, matte(0xD9803F)),
        polygon([(-0.42, 0.08), (0.36, 0.08), (0.05, 0.32), (-0.19, 0.47), (-0.42, 0.33)], 0.012, PRIMARY),
        polygon(middle_hill, 0.013, matte(0x55706A)),
        polygon([(-0.42, 0.08), (0.3, 0.08), (-0.08, 0.19), (-0.42, 0.21)], 0.014, matte(0x2C3A42)),
    ]


@model
def seascape() -> list[Piece]:
    return [
        *framed(0.5, 0.7, SECONDARY),
        panel(0.42, (0.3, 0.62), 0.01, matte(0xB4CCD6)),
        panel(0.42, (0.08, 0.3), 0.01, matte(0x35617F)),
        polygon([(0.05, 0.3), (0.42, 0.3), (0.42, 0.39), (0.26, 0.37)], 0.011, matte(0x6F8F96)),
        polygon([(-0.13, 0.24), (0.02, 0.24), (-0.13, 0.53)], 0.012, PRIMARY),
        polygon([(-0.25, 0.24), (-0.145, 0.24), (-0.145, 0.47)], 0.012, PAPER),
        polygon([(-0.22, 0.185), (0, 0.185), (0.04, 0.225), (-0.27, 0.225)], 0.012, DARK),
    ]


@model
def painting() -> list[Piece]:
    """Fields of colour on an unframed canvas."""
    return [
        slab(0.5, (0, 0.7), (-0.015, 0.01), matte(0xD9CCB4), without="-z"),
        panel((-0.44, 0.08), (0.24, 0.64), 0.011, PRIMARY),
        panel((-0.44, 0.22), (0.06, 0.2), 0.011, matte(0x30343C)),
        panel((0.26, 0.44), (0.06, 0.64), 0.011, matte(0xB5603F)),
        disc((0.1, 0.43, 0.013), 0.14, SECONDARY, sides=20),
    ]


@model
def leaf_print() -> list[Piece]:
    blade = [(0, 0), (0.08, 0.01), (0.15, 0.1), (0.05, 0.075)]
    blades = [
        polygon([(s * x, y + 0.2 + 0.1 * n) for x, y in blade][::s], 0.012, GREENS[(n + s) % 3])
        for n in range(4)
        for s in BOTH
    ]
    stem = panel(0.005, (0.13, 0.56), 0.013, GREENS[1])
    return [*framed(0.28, 0.76, SECONDARY), disc((0.05, 0.48, 0.01), 0.14, PRIMARY, sides=20), stem, *blades]


@model
def poster() -> list[Piece]:
    return [
        *framed(0.28, 0.76, DARK),
        panel((-0.2, 0.06), (0.17, 0.52), 0.011, PRIMARY),
        disc((0.05, 0.52, 0.012), 0.15, SECONDARY, sides=20),
        polygon([(-0.06, 0.17), (0.2, 0.17), (0.2, 0.4)], 0.013, DARK),
        panel((-0.2, 0.08), (0.1, 0.115), 0.011, GREY),
    ]


def flowerpot(radius: float, height: float) -> list[Piece]:
    profile = ((0.75 * radius, 0), (radius, height), (radius, height), (0.88 * radius, height))
    soil = tilted([disc((0, 0, 0), 0.92 * radius, SOIL, 10)], -90, (0, 0.97 * height, 0))
    return [turned(profile, 10), *soil]


@model
def plant() -> Design:
    count, leaves = 22, []
    for n in range(count):
        length, rise = 0.31 + 0.02 * (n % 2) * (n > 6), 5 + 62 * (n / count) ** 1.4
        at = (0, 0.5 + 0.47 * n / count, 0)
        leaves.append(leaf(at, length, 0.19, rise, n * GOLDEN_ANGLE, GREENS[n % 3]))
    near = [*flowerpot(0.18, 0.36), rod((0, 0.34, 0), (0, 0.98, 0), 0.012, TIMBER), *leaves]
    crown = turned(((0, 0.36), (0.25, 0.62), (0.19, 1.0), (0, 1.25)), 5, GREENS[0])
    return Design(near, [drum(0.17, (0, 0.36), PRIMARY), crown])


@model
def pot_plant() -> list[Piece]:
    leaves = [
        leaf((0, 0.1, 0), 0.125 + 0.004 * n, 0.06, 32 + 4 * n, n * GOLDEN_ANGLE, GREENS[n % 3])
        for n in range(12)
    ]
    return flowerpot(0.06, 0.105) + leaves


@model
def vase() -> list[Piece]:
    pieces = [turned(((0.035, 0), (0.065, 0.08), (0.028, 0.19), (0.034, 0.22), (0, 0.2)), 8)]
    for n, top in enumerate((0.38, 0.33, 0.35, 0.31, 0.36)):
        bloom = turned(((0, -0.02), (0.028, 0.015), (0, 0.035)), 5, SECONDARY, (0, top, 0.03 + 0.01 * n))
        stem = rod((0, 0.2, 0), (0, top, 0.03 + 0.01 * n), 0.004, GREENS[0], 3)
        pieces += spun([stem, bloom], n * GOLDEN_ANGLE)
    return pieces


@model
def books() -> Design:
    covers = (PRIMARY, matte(0xD8CDB4), SECONDARY, SECONDARY, matte(0x30343C), PRIMARY, matte(0xA5834A))
    thicknesses = (0.04, 0.028, 0.042, 0.042, 0.03, 0.05, 0.03)
    heights = (0.24, 0.21, 0.26, 0.26, 0.22, 0.2, 0.235)
    near, x = [], -0.135
    for n, (cover, thickness, height) in enumerate(zip(covers, thicknesses, heights, strict=True)):
        front, right = 0.093 - 0.008 * (n % 3), x + thickness
        near.append(slab((x, right), (0, height), (-0.095, front), cover, without="-y"))
        label = (height * (0.55 + 0.06 * (n % 3)), height * 0.8)
        ink = DARK if n == 1 else matte(0xD8C79A)
        near.append(panel((x + 0.008, right - 0.008), label, front + 0.001, ink))
        x = right + 0.001
    far = [slab((0, s * 0.135), (0, 0.23 + s * 0.015), 0.09, SECONDARY if s > 0 else PRIMARY) for s in BOTH]
    return Design(near, far)


@model
def book_pile() -> list[Piece]:
    pieces = []
    for n, (cover, degrees) in enumerate(((PRIMARY, 0), (matte(0xD8CDB4), 5), (SECONDARY, -7))):
        x, z, y = 0.118 - 0.008 * n, 0.088 - 0.009 * n, 0.03 * n
        pages = panel(x - 0.004, (y + 0.004, y + 0.026), z + 0.001, PAPER)
        pieces += spun([slab(x, (y, y + 0.03), z, cover, without="-y"), pages], degrees)
    return pieces


@model
def clothes() -> list[Piece]:
    layers = ((PRIMARY, 0.13), (SHEETS, 0.122), (SECONDARY, 0.126))
    return [soft(x, (0.04 * n, 0.04 * n + 0.04), x + 0.02, own, 0.018) for n, (own, x) in enumerate(layers)]
