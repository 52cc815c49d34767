"""Desks, and what else is found in offices and lobbies."""

from vkcity.model.builder import PRIMARY, SECONDARY
from vkcity.world.furnishing.models.design import BOTH, Design, legs, model
from vkcity.world.furnishing.models.pieces import (
    Piece,
    disc,
    drum,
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
from vkcity.world.furnishing.palette import DARK, GREY, PAPER, STEEL, TIMBER, WHITE, glossy, matte, screen


@model
def desk() -> list[Piece]:
    return [
        slab(0.75, (0.71, 0.74), 0.36),
        *legs(0.7, 0.31, 0.71, 0.028, SECONDARY),
        slab(0.69, (0.42, 0.71), (-0.315, -0.3), SECONDARY, without="+y"),
        *(slab((s * 0.685, s * 0.715), (0.66, 0.71), 0.3, SECONDARY, without="+y +z -z") for s in BOTH),
    ]


@model
def office_chair() -> list[Piece]:
    spoke = rod((0, 0.11, 0), (0, 0.06, 0.28), 0.022, SECONDARY)
    castor = rod((0, 0, 0.27), (0, 0.06, 0.27), 0.024, DARK)
    arms = []
    for s in BOTH:
        arms.append(rod((s * 0.23, 0.44, -0.04), (s * 0.27, 0.64, -0.04), 0.016, DARK))
        arms.append(slab((s * 0.245, s * 0.295), (0.64, 0.665), (-0.14, 0.13), DARK))
    return [
        soft(0.24, (0.42, 0.5), (-0.21, 0.26)),
        *tilted([soft(0.22, (0, 0.48), 0.03, radius=0.05)], -7, (0, 0.555, -0.205)),
        rod((0, 0.09, 0), (0, 0.42, 0), 0.03, DARK, sides=6),
        *(spun([piece], step * 72)[0] for piece in (spoke, castor) for step in range(5)),
        rod((0, 0.43, -0.2), (0, 0.76, -0.27), 0.028, DARK),
        *arms,
    ]


def desktop(x: float, y: tuple[float, float], z: float) -> list[Piece]:
    """A lit screen with two windows open on it."""
    low, height = y[0], y[1] - y[0]
    return [
        panel(x, y, z, screen(0x3F6FA8)),
        panel((-0.88 * x, 0.16 * x), (low + 0.16 * height, low + 0.9 * height), z + 0.001, screen(0xDDE3EA)),
        panel((0.26 * x, 0.9 * x), (low + 0.3 * height, low + 0.9 * height), z + 0.001, screen(0x1F2A38)),
    ]


@model
def monitor() -> list[Piece]:
    return [
        slab(0.28, (0.12, 0.45), (0, 0.022), DARK),
        *desktop(0.268, (0.138, 0.44), 0.024),
        slab(0.025, (0.012, 0.3), (-0.025, 0), without="-y"),
        slab(0.11, (0, 0.012), 0.08, without="-y"),
    ]


@model
def keyboard() -> list[Piece]:
    return [
        slab((-0.27, 0.13), (0, 0.014), 0.07, DARK, without="-y"),
        *(sheet((-0.26, 0.04), 0.016, (z, z + 0.019), GREY) for z in (-0.06, -0.035, -0.01, 0.015)),
        sheet((-0.19, -0.03), 0.016, (0.04, 0.059), GREY),
        sheet((0.055, 0.12), 0.016, 0.06, GREY),
        turned(((0.03, 0), (0.024, 0.018), (0, 0.025)), 6, DARK, (0.235, 0, 0), oval=1.8),
    ]


@model
def laptop() -> list[Piece]:
    lid = [slab(0.17, (0, 0.222), (-0.007, 0), STEEL), *desktop(0.16, (0.014, 0.212), 0.001)]
    return [
        slab(0.17, (0, 0.014), (-0.08, 0.15), STEEL, without="-y"),
        *tilted(lid, -15, (0, 0.014, -0.08)),
        sheet(0.15, 0.015, (-0.06, 0.06), DARK),
        sheet(0.05, 0.015, (0.075, 0.135), GREY),
    ]


@model
def papers() -> list[Piece]:
    lines = [
        sheet((-0.08, 0.08 - 0.03 * (row % 2)), 0.0165, (z, z + 0.006), GREY)
        for row, z in enumerate((-0.1, -0.06, -0.03, 0, 0.03))
    ]
    return [
        slab(0.12, (0, 0.008), 0.158, without="-y"),
        *spun([slab(0.102, (0.008, 0.016), 0.145, PAPER, without="-y"), *lines], 7),
    ]


@model
def partition() -> list[Piece]:
    return [
        slab(0.73, (0.45, 1.135), 0.014, without="+x -x +y"),
        slab(0.73, (1.135, 1.15), 0.02, SECONDARY, without="+x -x"),
        *(slab((s * 0.73, s * 0.75), (0, 1.15), 0.02, SECONDARY, without="-y") for s in BOTH),
    ]


@model
def meeting_table() -> list[Piece]:
    return [
        soft(1.2, (0.7, 0.74), 0.6, radius=0.012),
        *(slab((s * 0.68, s * 0.74), (0, 0.7), 0.24, SECONDARY, without="+y -y") for s in BOTH),
        slab(0.68, (0.58, 0.7), 0.04, SECONDARY, without="+x -x +y"),
    ]


@model
def whiteboard() -> list[Piece]:
    ink, z = matte(0x2F4A7B), -0.006
    notes = ((0.76, 0.5), (0.68, 0.36), (0.6, 0.44), (0.52, 0.25), (0.36, 0.4), (0.28, 0.3))
    return [
        slab(0.8, (0, 0.95), (-0.03, -0.01), STEEL, without="-z"),
        panel(0.78, (0.02, 0.93), -0.008, glossy(0xECECE8)),
        *(
            panel((0.14 + 0.13 * n, 0.22 + 0.13 * n), (0.25, top), z, (PRIMARY, SECONDARY)[n % 2])
            for n, top in enumerate((0.4, 0.52, 0.48, 0.72))
        ),
        panel((0.08, 0.68), (0.235, 0.243), z, DARK),
        *(panel((-0.68, length - 0.68), (y, y + 0.012), z, ink) for y, length in notes),
        slab(0.3, (0, 0.015), (-0.01, 0.03), STEEL),
    ]


@model
def wall_screen() -> list[Piece]:
    bars = [
        panel((0.21 * n - 0.6, 0.21 * n - 0.46), (0.12, top), 0.022, screen(0x4FB3C4 if n < 5 else 0xF0A84A))
        for n, top in enumerate((0.25, 0.33, 0.3, 0.44, 0.52, 0.68))
    ]
    return [
        slab(0.75, (0, 0.86), (-0.025, 0.018), DARK, without="-z"),
        panel(0.735, (0.015, 0.845), 0.02, screen(0x1F3350)),
        panel((-0.62, -0.05), (0.7, 0.745), 0.022, screen(0xDDE3EA)),
        *bars,
    ]


@model
def notice_board() -> list[Piece]:
    notes = ((-0.38, 0.26, PAPER), (-0.14, 0.1, PAPER), (0.06, 0.34, SECONDARY), (0.2, 0.07, PAPER))
    return [
        slab(0.45, (0, 0.65), (-0.0125, 0.008), without="-z"),
        panel(0.425, (0.025, 0.625), 0.01, matte(0xB08A5A)),
        *(panel((x, x + 0.18), (y, y + 0.24), 0.012, material) for x, y, material in notes),
    ]


@model
def printer() -> list[Piece]:
    return [
        slab(0.3, (0, 0.78), (-0.29, 0.25), without="-y"),
        slab(0.31, (0.92, 1.03), (-0.29, 0.25)),
        slab(0.27, (0.78, 0.92), (-0.29, 0.05), DARK, without="+y -y"),
        slab(0.27, (1.03, 1.1), (-0.26, 0.12), DARK, without="-y"),
        slab((0.05, 0.29), (0.94, 1.01), (0.25, 0.28), DARK, without="-z"),
        panel((0.08, 0.2), (0.95, 1.0), 0.282, screen(0x6FA8D0)),
        sheet(0.11, 0.783, (0.05, 0.24), PAPER),
        *(panel(0.3, (y, y + 0.008), 0.252, GREY) for y in (0.08, 0.26, 0.44, 0.62)),
        *(panel(0.07, (y, y + 0.025), 0.252, DARK) for y in (0.2, 0.38, 0.56)),
    ]


@model
def water_cooler() -> Design:
    water = glossy(0x7FB4D8)
    body = slab(0.16, (0, 0.92), (-0.17, 0.15), without="-y")
    near = [
        body,
        turned(((0.04, 0.92), (0.135, 0.99), (0.135, 1.24), (0.1, 1.28), (0, 1.28)), 10, water),
        panel(0.11, (0.56, 0.82), 0.152, DARK),
        *(
            slab((s * 0.03, s * 0.07), (0.73, 0.77), (0.152, 0.17), matte(colour))
            for s, colour in ((-1, 0x2F6FB5), (1, 0xCE3B2F))
        ),
    ]
    return Design(near, [body, drum(0.135, (0.92, 1.28), water)])


@model
def reception_desk() -> Design:
    slats = [panel((n * 0.21 - 1.23, n * 0.21 - 1.08), (0.08, 1.06), 0.122, PRIMARY) for n in range(12)]
    body = slab(1.26, (0, 1.06), (-0.15, 0.12), without="+y -y +z")
    top = slab(1.3, (1.06, 1.1), 0.15, SECONDARY)
    near = [body, top, panel(1.26, (0, 1.06), 0.12, TIMBER), *slats]
    return Design(near, [body, top, panel(1.26, (0, 1.06), 0.12, PRIMARY)])


@model
def bench() -> Design:
    frame = legs(0.65, 0.17, 0.41, 0.025, SECONDARY)
    slats = [slab(0.75, (0.41, 0.45), (z, z + 0.13)) for z in (-0.21, -0.065, 0.08)]
    rails = [slab((s * 0.63, s * 0.67), (0.37, 0.41), 0.19, SECONDARY) for s in BOTH]
    return Design(slats + frame + rails, [slab(0.75, (0.41, 0.45), 0.21), *frame])


@model
def bin() -> list[Piece]:
    profile = ((0.11, 0), (0.14, 0.34), (0.14, 0.34), (0.13, 0.34), (0.13, 0.34), (0.105, 0.02), (0, 0.02))
    return [turned(profile, 10)]


@model
def clock() -> list[Piece]:
    return [
        *tilted([drum(0.16, (0, 0.032), PRIMARY, sides=16)], 90, (0, 0.16, -0.02)),
        disc((0, 0.16, 0.014), 0.145, WHITE, sides=16),
        polygon([(-0.005, 0.166), (0.005, 0.154), (0.105, 0.225)], 0.016, DARK),
        polygon([(-0.006, 0.152), (0.006, 0.168), (-0.075, 0.21)], 0.017, DARK),
        *(
            panel((x - 0.006, x + 0.006), (y - 0.006, y + 0.006), 0.016, DARK)
            for x, y in ((0, 0.285), (0, 0.035), (0.125, 0.16), (-0.125, 0.16))
        ),
    ]


@model
def extinguisher() -> list[Piece]:
    red = glossy(0xB8231C)
    return [
        turned(((0, 0), (0.068, 0), (0.068, 0), (0.068, 0.37), (0.045, 0.42), (0.018, 0.44)), 8, red),
        drum(0.02, (0.44, 0.49), DARK, sides=5),
        slab((-0.02, 0.08), (0.49, 0.51), 0.012, DARK),
        rod((-0.02, 0.46, 0.02), (-0.07, 0.2, 0.045), 0.009, DARK),
        rod((0, 0.16, 0), (0, 0.29, 0), 0.07, PAPER, sides=8),
    ]
