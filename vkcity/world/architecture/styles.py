"""What buildings are faced and roofed with. Colours are sRGB albedos."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from vkcity.world.hashing import choose, derive, uniform
from vkcity.world.materials import Material, paint

# Neighbours in a palette go well together: a block keeps to a short stretch of it.
FACADE_COLOURS = {
    Material.BRICK: (
        0x6E4436, 0x834A38, 0x96513B, 0xA35C42, 0x8E5644, 0xAC6C4C, 0x9A6B50, 0xB88660, 0xC29E72, 0xCBB188,
    ),
    Material.STONE: (0xA88A6C, 0xBC9C78, 0xC9AE88, 0xD3BF9C, 0xDACDB2, 0xCFC6B4, 0xDED8C8, 0xB9B4AA),
    Material.CONCRETE: (0x7C7E82, 0x96979A, 0xADACA8, 0xC4C1BA, 0xD8D5CC, 0xC8BCA8, 0xB3A18C),
    Material.RIBBON: (0x4C5058, 0x8C9096, 0xBCBEC0, 0xDEDEDA, 0xD4CBB8, 0xB49C80),
    Material.CURTAIN: (
        0x8A7050, 0x5E5448, 0x39424C, 0x3C5A7C, 0x4A78A8, 0x6C98BC, 0x98B2C4, 0x5C9CA8, 0x4C8880, 0x6E9C90,
    ),
    Material.PLASTER: (
        0xC98B70, 0xDDAE94, 0xDDB878, 0xE6D09C, 0xE8DEC4, 0xECE8DE, 0xD9D2C4, 0xB9C4A8, 0xAFC2CC, 0xE2DED4,
    ),
    Material.CLADDING: (0x96503E, 0xB8AC94, 0xD0D0CA, 0xA4AAAE, 0x7C8C98, 0x4E7090, 0x62806E),
}  # fmt: skip
FLAT_ROOF_COLOURS = (0x55565A, 0x6A6A6C, 0x7E7C78, 0x8F8A80, 0xA39E94, 0xB5B4B0, 0x86766A, 0x77625A)
TILE_COLOURS = (0xB8683E, 0xA85636, 0x964A34, 0x7E4636, 0x664A3E, 0x5A5250, 0x4A4E58, 0x5C6470)
METAL_ROOF_COLOURS = (0x8A5A48, 0x8C9094, 0xA8ACB0, 0xC4C6C4, 0x7C8C98, 0x5C7488)
COPPER_COLOURS = (0x5E9C88, 0x6CA894, 0x4E5660, 0xB8964E)
TRIM_COLOURS = (0xE2DCCC, 0xD4CAB4, 0xC4BCAC, 0xE8E4DA, 0xB4A890, 0xA09A90)
METAL_TRIM_COLOURS = (0x4A4E54, 0x8C9094, 0xB4B8BC)

PALETTE_STRETCH = 0.5  # How much of a palette one block uses.
CONFORMITY = 0.6  # How many of a block's buildings take its own facade material.


def tint(ids: NDArray, blocks: NDArray, palette: tuple[int, ...]) -> NDArray[np.uint32]:
    """A colour for each building from its block's stretch of the palette."""
    place = uniform(blocks, "hue") + (uniform(derive(ids, palette[0]), "hue") - 0.5) * PALETTE_STRETCH
    reflected = 1 - np.abs(1 - np.abs(place))
    return np.array(palette, np.uint32)[np.minimum(reflected * len(palette), len(palette) - 1).astype(int)]


def choose_facades(ids: NDArray, blocks: NDArray, weights: Mapping[Material, float]) -> NDArray:
    seed = np.where(uniform(ids, "conforms") < CONFORMITY, blocks, ids)
    return choose(seed, "facade", list(weights), list(weights.values()))


def colour_in(records: NDArray[np.void], pitched: NDArray[np.bool_]) -> None:
    """Fill in the colours of BUILDING records that have their facades."""
    ids, blocks = records["id"], records["block"]
    for material, palette in FACADE_COLOURS.items():
        faced = records["facade"] == material
        records["colour"][faced] = tint(ids[faced], blocks[faced], palette)
    roofers = derive(blocks, "roof")
    records["roof_colour"] = np.select(
        [records["facade"] == Material.CLADDING, pitched],
        [tint(ids, roofers, METAL_ROOF_COLOURS), tint(ids, roofers, TILE_COLOURS)],
        tint(ids, roofers, FLAT_ROOF_COLOURS),
    )


def trim_paint(ids: NDArray, facades: NDArray) -> NDArray[np.uint32]:
    """For copings, cornices and door surrounds: stone or paint on masonry, metal on the rest."""
    metal = (facades == Material.CURTAIN) | (facades == Material.CLADDING)
    return np.where(
        metal,
        paint(Material.METAL, choose(ids, "trim", METAL_TRIM_COLOURS)),
        paint(Material.MATTE, choose(ids, "trim", TRIM_COLOURS)),
    )
