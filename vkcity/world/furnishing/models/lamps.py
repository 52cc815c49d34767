"""Light fittings. Their PRIMARY material is the part that shines."""

from vkcity.model.builder import PRIMARY, SECONDARY
from vkcity.world.furnishing.models.design import Design, model
from vkcity.world.furnishing.models.pieces import Piece, drum, panel, rod, slab, tilted, turned
from vkcity.world.furnishing.palette import DARK


def shade(lower: float, upper: float, y: tuple[float, float], sides: int) -> Piece:
    """Open at both ends, and lit inside and out."""
    return turned(((lower, y[0]), (upper, y[1]), (upper, y[1]), (lower - 0.004, y[0])), sides)


@model
def ceiling_panel() -> list[Piece]:
    return [
        slab(0.3, (0.002, 0.04), 0.3, SECONDARY, without="+y -y"),
        *tilted([panel(0.3, 0.3, -0.002, SECONDARY), panel(0.275, 0.275, 0, PRIMARY)], 90),
    ]


@model
def ceiling_dome() -> Design:
    near = [
        turned(((0, 0), (0.11, 0.018), (0.165, 0.075)), 14),
        turned(((0.16, 0.075), (0.18, 0.075), (0.18, 0.075), (0.18, 0.1)), 14, SECONDARY),
    ]
    return Design(near, [turned(((0, 0), (0.13, 0.025), (0.18, 0.1)), 6)])


@model
def strip_light() -> Design:
    housing, diffuser = (0.6, (0.04, 0.07), 0.07), (0.58, (0, 0.04), 0.05)
    near = [slab(*housing, SECONDARY, without="+y"), slab(*diffuser, without="+y")]
    return Design(near, [piece._replace(coarse=piece.shape) for piece in near])


@model
def pendant() -> Design:
    cord = rod((0, 0.25, 0), (0, 0.7, 0), 0.006, DARK)
    near = [
        turned(((0.21, 0), (0.18, 0.12), (0.1, 0.22), (0.025, 0.26), (0, 0.3)), 14, SECONDARY),
        turned(((0, 0.1), (0.21, 0)), 14),
        cord,
        turned(((0, 0.66), (0.05, 0.67), (0.05, 0.7)), 8, SECONDARY),
    ]
    outside = turned(((0.21, 0), (0.13, 0.19), (0, 0.28)), 6, SECONDARY)
    return Design(near, [outside, turned(((0, 0.02), (0.21, 0)), 6), cord])


@model
def desk_lamp() -> Design:
    head, elbow = (0, 0.32, 0.085), (0, 0.3, -0.145)
    arm = [rod((0, 0.015, -0.085), elbow, 0.008, SECONDARY), rod(elbow, (0, 0.425, 0.075), 0.008, SECONDARY)]
    near = [
        turned(((0.072, 0), (0.05, 0.06), (0.024, 0.085), (0, 0.12)), 10, SECONDARY, head),
        turned(((0, 0.02), (0.072, 0)), 10, at=head),
        drum(0.07, (0, 0.018), SECONDARY, z=-0.085, sides=10),
        *arm,
    ]
    return Design(near, [turned(((0.072, 0), (0, 0.12)), 5, SECONDARY, head), *arm])


@model
def table_lamp() -> Design:
    foot = turned(((0.045, 0), (0.08, 0.08), (0.055, 0.17), (0.012, 0.22), (0.012, 0.28)), 10, SECONDARY)
    far = [shade(0.14, 0.1, (0.26, 0.46), 6), rod((0, 0, 0), (0, 0.26, 0), 0.06, SECONDARY)]
    return Design([shade(0.14, 0.1, (0.26, 0.46), 14), foot], far)


@model
def floor_lamp() -> Design:
    stem = rod((0, 0.02, 0), (0, 1.36, 0), 0.013, SECONDARY)
    near = [shade(0.21, 0.16, (1.3, 1.6), 14), stem, drum(0.15, (0, 0.025), SECONDARY, sides=12)]
    return Design(near, [shade(0.21, 0.16, (1.3, 1.6), 6), stem])
