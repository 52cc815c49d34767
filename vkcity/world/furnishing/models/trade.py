"""Fittings and goods for shops and store rooms."""

from vkcity.model.builder import PRIMARY, SECONDARY
from vkcity.world.furnishing.kinds import Kind
from vkcity.world.furnishing.models.cabinets import shelves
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
    spun,
    tilted,
    turned,
)
from vkcity.world.furnishing.palette import DARK, GREY, PAPER, SHEETS, STEEL, TIMBER, matte, screen
from vkcity.world.furnishing.storage import SHELVING


@model
def shop_shelf() -> Design:
    heights = SHELVING[Kind.SHOP_SHELF].heights
    back = slab(0.6, (0, 1.6), (-0.21, -0.185), without="-y")
    strips = [panel(0.6, (y - 0.04, y), 0.21, SECONDARY) for y in heights]
    near = [
        back,
        *strips,
        *(slab(0.6, (y - 0.03, y), (-0.185, 0.208), without="-z") for y in heights),
        slab(0.59, (0, 0.11), (-0.185, 0.17), DARK, without="+y -y -z"),
        panel(0.6, (1.53, 1.6), -0.183, SECONDARY),
    ]
    return Design(near, [back, *strips, *(sheet(0.6, y, (-0.185, 0.21), PRIMARY) for y in heights)])


@model
def cartons() -> Design:
    near = []
    for x in (-0.12, 0, 0.12):
        near += [
            slab((x - 0.056, x + 0.056), (0, 0.26), (-0.13, 0.126), without="-y"),
            panel((x - 0.045, x + 0.045), (0.18, 0.225), 0.128, PAPER),
            disc((x, 0.09, 0.128), 0.04, SECONDARY, sides=6),
        ]
    return Design(near, [slab(0.176, (0, 0.26), 0.128), panel(0.165, (0.18, 0.225), 0.13, PAPER)])


@model
def cans() -> Design:
    near = []
    for x in (-0.135, -0.045, 0.045, 0.135):
        near.append(drum(0.041, (0, 0.2), STEEL, x, sides=6))
        near += [rod((x, y, 0), (x, y + 0.08, 0), 0.043, PRIMARY, sides=6) for y in (0.01, 0.11)]
    return Design(near, [slab(0.175, (0, 0.2), 0.04)])


@model
def bottles() -> Design:
    near, profile = [], ((0.04, 0), (0.04, 0.17), (0.014, 0.24), (0.014, 0.275), (0, 0.28))
    for x in (-0.135, -0.045, 0.045, 0.135):
        near.append(turned(profile, 6, at=(x, 0, 0)))
        near.append(rod((x, 0.06, 0), (x, 0.14, 0), 0.042, PAPER, sides=6))
    return Design(near, [slab(0.175, (0, 0.22), 0.04)])


@model
def shop_counter() -> list[Piece]:
    return [
        slab(0.82, (0.08, 0.88), 0.27, without="+y"),
        slab(0.85, (0.88, 0.92), 0.31, SECONDARY),
        slab(0.79, (0, 0.08), 0.23, DARK, without="+y -y"),
        *(
            slab((x - 0.03, x + 0.03), (0.08, 0.88), (0.27, 0.285), SECONDARY, "+y -z")
            for x in (-0.79, -0.26, 0.26, 0.79)
        ),
    ]


@model
def till() -> list[Piece]:
    display = [slab(0.15, (0, 0.2), 0.012, DARK), panel(0.138, (0.012, 0.188), 0.014, screen(0x8FC0D8))]
    return [
        slab(0.18, (0, 0.09), 0.188, without="-y"),
        *tilted(display, -20, (0, 0.165, -0.03)),
        rod((0, 0.09, -0.08), (0, 0.24, -0.08), 0.02, DARK),
        sheet(0.13, 0.092, (0.03, 0.16), GREY),
        panel(0.16, (0.06, 0.066), 0.19, GREY),
    ]


@model
def clothes_rail() -> Design:
    outline = [(-0.19, 0), (0.19, 0), (0.24, 0.62), (0.05, 0.72), (-0.05, 0.72), (-0.24, 0.62)]
    posts = [rod((s * 0.58, 0.02, 0), (s * 0.58, 1.49, 0), 0.015, STEEL) for s in BOTH]
    near = [*posts, rod((-0.59, 1.48, 0), (0.59, 1.48, 0), 0.015, STEEL)]
    near += [slab((s * 0.56, s * 0.6), (0, 0.025), 0.24, STEEL, without="-y") for s in BOTH]
    cloths = (PRIMARY, PRIMARY, SHEETS, PRIMARY, SECONDARY, matte(0x30343C), SECONDARY, SECONDARY, SHEETS)
    for n, cloth in enumerate(cloths):
        x, hem = 0.115 * n - 0.46, 0.5 + 0.12 * (n * 2 % 3)
        shoulders = polygon([(px, hem if py == 0 else py + 0.75) for px, py in outline], 0.025, cloth)
        near += [*spun([shoulders], 90, (x, 0, 0)), *spun([shoulders], -90, (x, 0, 0))]
        near += [slab((x - 0.025, x + 0.025), (hem, 1.39), 0.2, cloth, without="+x -x -y")]
    far = [slab((0, s * 0.5), (0.6, 1.42), 0.2, cloth) for s, cloth in ((-1, PRIMARY), (1, SECONDARY))]
    return Design(near, posts + far)


@model
def rack() -> Design:
    heights = SHELVING[Kind.RACK].heights
    posts = legs(0.722, 0.247, 2.05, 0.028, PRIMARY)
    beams = [slab(0.72, (y - 0.06, y - 0.002), 0.26, SECONDARY, without="+y -y") for y in heights]
    decks = shelves(Kind.RACK, 0.715, (-0.255, 0.255), GREY)
    far = []
    for y in heights:
        far += [panel(0.72, (y - 0.06, y), 0.26, SECONDARY), sheet(0.72, y, 0.26, GREY)]
    return Design(posts + beams + decks, posts + far)


@model
def crate() -> Design:
    near = [slab(0.26, (0, 0.49), 0.26, TIMBER, without="-y")]
    near += [slab(0.27, (y, y + 0.145), 0.27, without="+y -y") for y in (0.005, 0.175, 0.345)]
    near += [slab((x, x + 0.17), (0.48, 0.5), 0.272, without="-y") for x in (-0.272, -0.085, 0.102)]
    corners = ((-0.28, -0.22), (0.22, 0.28))
    near += [slab(x, (0, 0.495), z, SECONDARY, "-y") for x in corners for z in corners]
    return Design(near, [slab(0.275, (0, 0.5), 0.275)])


@model
def pallet() -> Design:
    runners = [slab((x - 0.05, x + 0.05), (0, 0.115), 0.4, SECONDARY, without="-y") for x in (-0.55, 0, 0.55)]
    boards = [slab(0.6, (0.115, 0.14), (0.17 * n - 0.4, 0.17 * n - 0.28), without="-y") for n in range(5)]
    return Design(runners + boards, [*runners, slab(0.6, (0.115, 0.14), 0.4)])


@model
def barrel() -> Design:
    hoops = [rod((0, y, 0), (0, y + 0.03, 0), 0.28, SECONDARY, sides=12) for y in (0, 0.27, 0.55, 0.82)]
    body = drum(0.275, (0, 0.85), PRIMARY, sides=12)
    return Design([body, *hoops, drum(0.03, (0.85, 0.86), STEEL, 0.16, sides=6)], [body])
