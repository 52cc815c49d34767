"""Bathroom fittings."""

from vkcity.model.builder import PRIMARY, SECONDARY
from vkcity.model.materials import PATTERN_SHIFT, Pattern
from vkcity.world.furnishing.kinds import Kind
from vkcity.world.furnishing.models.cabinets import carcass
from vkcity.world.furnishing.models.design import BOTH, Design, model, tap
from vkcity.world.furnishing.models.pieces import (
    Piece,
    basin,
    disc,
    drum,
    panel,
    rod,
    sheet,
    slab,
    soft,
    spun,
    tilted,
    turned,
)
from vkcity.world.furnishing.palette import BLACK_GLASS, DARK, GREY, STEEL, WHITE


@model
def toilet() -> Design:
    at, oval = (0, 0, 0.085), 1.32
    cistern = soft(0.2, (0.38, 0.79), (-0.34, -0.16), radius=0.025)
    near = [
        cistern,
        turned(((0.13, 0), (0.115, 0.15), (0.175, 0.3), (0.185, 0.4)), 12, at=at, oval=oval),
        turned(((0.19, 0.4), (0.19, 0.425), (0.19, 0.425), (0.13, 0.43)), 12, SECONDARY, at, oval),
        turned(((0.13, 0.43), (0.09, 0.28), (0, 0.24)), 12, at=at, oval=oval),
        slab(0.11, (0, 0.4), (-0.32, -0.02), without="-y +z"),
        drum(0.025, (0.79, 0.8), STEEL, z=-0.25, sides=6),
    ]
    return Design(near, [cistern, slab(0.16, (0, 0.42), (-0.3, 0.31))])


@model
def bath() -> list[Piece]:
    return [
        slab(0.84, (0, 0.51), (-0.375, 0.365), SECONDARY, without="+y -y"),
        slab(0.85, (0.51, 0.56), 0.375, without="+y -y"),
        basin(0.85, (0.14, 0.56), 0.375, 0.04, PRIMARY),
        *spun(tap(0.56, -0.815, 0.125, 0.17), 90),
    ]


@model
def shower() -> Design:
    """A tray, a tiled back, and the frame of a glass screen."""
    solid = [
        slab(0.43, (0, 0.08), 0.43, without="-y"),
        slab(0.43, (0.08, 2.05), (-0.43, -0.41), SECONDARY, "-y"),
    ]
    posts = [rod((s * 0.415, 0.08, 0.415), (s * 0.415, 2.0, 0.415), 0.014, DARK) for s in BOTH]
    near = [
        *solid,
        *posts,
        rod((0, 0.08, 0.415), (0, 2.0, 0.415), 0.01, DARK),
        rod((-0.425, 2.0, 0.415), (0.425, 2.0, 0.415), 0.014, DARK),
        *(rod((s * 0.415, 2.0, -0.41), (s * 0.415, 2.0, 0.425), 0.014, DARK) for s in BOTH),
        *(panel(0.43, (y / 4, y / 4 + 0.006), -0.408, WHITE) for y in range(1, 8)),
        *(panel((x - 0.003, x + 0.003), (0.08, 2.05), -0.407, WHITE) for x in (-0.215, 0, 0.215)),
        rod((0, 1.05, -0.38), (0, 1.96, -0.38), 0.013, STEEL),
        rod((0, 1.95, -0.39), (0, 1.95, -0.1), 0.012, STEEL),
        turned(((0, 1.91), (0.11, 1.91), (0.11, 1.91), (0, 1.95)), 10, STEEL, (0, 0, -0.1)),
        slab(0.12, (1.02, 1.07), (-0.41, -0.35), STEEL),
        sheet(0.04, 0.082, 0.04, STEEL),
    ]
    return Design(near, solid + posts)


@model
def washbasin() -> Design:
    bowl = slab(0.3, (0.74, 0.86), 0.23, SECONDARY, without="+y")
    near = [
        *carcass(Kind.WASHBASIN, 0.74).near,
        bowl,
        basin(0.3, (0.76, 0.86), (-0.16, 0.23), 0.05, SECONDARY, roundness=0.6),
        sheet(0.3, 0.86, (-0.23, -0.16), SECONDARY),
        *tap(0.86, -0.19, 0.125, 0.14),
    ]
    return Design(near, [slab(0.3, (0.18, 0.74), (-0.23, 0.195)), bowl, sheet(0.3, 0.86, 0.23, SECONDARY)])


@model
def mirror() -> list[Piece]:
    return [
        slab(0.28, (0, 0.76), (-0.0125, 0.01), without="-z"),
        panel(0.262, (0.018, 0.742), 0.012, Pattern.MIRROR << PATTERN_SHIFT | 0xC4D2D6),
    ]


@model
def towel_rail() -> list[Piece]:
    return [
        soft((-0.25, 0.02), (0, 0.6), (0, 0.045), radius=0.018),
        soft((0.05, 0.25), (0.2, 0.6), (0, 0.045), SECONDARY, radius=0.018),
        rod((-0.3, 0.575, 0.022), (0.3, 0.575, 0.022), 0.01, STEEL),
        *(rod((s * 0.285, 0.575, -0.045), (s * 0.285, 0.575, 0.03), 0.012, STEEL) for s in BOTH),
    ]


@model
def washing_machine() -> list[Piece]:
    return [
        soft(0.3, (0, 0.85), (-0.3, 0.27), radius=0.015),
        *tilted([drum(0.21, (0, 0.026), STEEL, sides=16)], 90, (0, 0.4, 0.27)),
        disc((0, 0.4, 0.298), 0.155, BLACK_GLASS, sides=16),
        disc((0, 0.77, 0.273), 0.035, GREY),
        panel((0.1, 0.25), (0.745, 0.795), 0.272, DARK),
        panel(0.285, (0.7, 0.706), 0.272, GREY),
    ]
