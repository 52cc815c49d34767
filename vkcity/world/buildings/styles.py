"""What buildings are faced and roofed with. Colours are sRGB albedos."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from vkcity.arrays import Mask, Records
from vkcity.model.materials import Pattern, pack_material
from vkcity.util.hashing import choose, derive, uniform
from vkcity.world.buildings.records import styled
from vkcity.world.buildings.regions import ARCHITECTURE, WorldRegion

# Adjacent colours in a palette go well together, and a city block uses a short run of them.
FACADE_COLOURS = {
    Pattern.BRICK: (
        0x645048, 0x76544A, 0x84594C, 0x8F6252, 0x806056, 0x987060, 0x8C7464, 0xA5866E, 0xB29A7C, 0xBDAA8C,
    ),
    Pattern.STONE: (0xA88A6C, 0xBC9C78, 0xC9AE88, 0xD3BF9C, 0xDACDB2, 0xCFC6B4, 0xDED8C8, 0xB9B4AA),
    Pattern.CONCRETE: (0x7C7E82, 0x96979A, 0xADACA8, 0xC4C1BA, 0xD8D5CC, 0xC8BCA8, 0xB3A18C),
    Pattern.RIBBON: (0x4C5058, 0x8C9096, 0xBCBEC0, 0xDEDEDA, 0xD4CBB8, 0xB49C80),
    Pattern.CURTAIN: (
        0x8A7050, 0x5E5448, 0x39424C, 0x3C5A7C, 0x4A78A8, 0x6C98BC, 0x98B2C4, 0x5C9CA8, 0x4C8880, 0x6E9C90,
    ),
    Pattern.PLASTER: (
        0xB8907C, 0xCCAC98, 0xCCB284, 0xD6C6A0, 0xDAD2BC, 0xDEDAD0, 0xCCC6BA, 0xB0B8A4, 0xA8B6BE, 0xD6D2C8,
    ),
    Pattern.CLADDING: (0x845C50, 0xA49C8A, 0xB8B8B4, 0x94999C, 0x74808A, 0x566C80, 0x68786E),
}  # fmt: skip
METAL_ROOF_COLOURS = (0x745A50, 0x6C7074, 0x84888C, 0x9A9C9C, 0x68747E, 0x52626E)
COPPER_COLOURS = (0x648C80, 0x74988C, 0x4E5660, 0x8C9094, 0x9C8860)
TRIM_COLOURS = (0xD2CCBC, 0xC4BAA6, 0xB4AC9E, 0xD8D4CA, 0xA89E8A, 0x948E86)
METAL_TRIM_COLOURS = (0x4A4E54, 0x8C9094, 0xB4B8BC)

MASONRY_FACADES = (Pattern.BRICK, Pattern.STONE, Pattern.PLASTER)
PALETTE_STRETCH = 0.5  # The share of a palette that one block uses.
CONFORMITY = 0.6  # The share of a block's buildings that take the block's facade pattern.


def tint(ids: NDArray, blocks: NDArray, palette: tuple[int, ...]) -> NDArray[np.uint32]:
    """A colour for each building from its block's stretch of the palette."""
    place = uniform(blocks, "hue") + (uniform(derive(ids, palette[0]), "hue") - 0.5) * PALETTE_STRETCH
    reflected = 1 - np.abs(1 - np.abs(place))
    return np.array(palette, np.uint32)[np.minimum(reflected * len(palette), len(palette) - 1).astype(int)]


def choose_facades(ids: NDArray, blocks: NDArray, weights: Mapping[Pattern, float]) -> NDArray:
    seed = np.where(uniform(ids, "conforms") < CONFORMITY, blocks, ids)
    return choose(seed, "facade", list(weights), list(weights.values()))


def colour_in(records: Records, pitched: Mask, region: WorldRegion = WorldRegion.NORTH_AMERICA) -> None:
    """Fill in the colours of BUILDING records that have their facades."""
    ids, blocks, style = records["id"], records["block"], ARCHITECTURE[region]
    for pattern, palette in {**FACADE_COLOURS, **style.walls}.items():
        faced = records["facade"] == pattern
        records["colour"][faced] = tint(ids[faced], blocks[faced], palette)
    records["colour"] = styled(records, "colour", records["colour"])
    roof_seeds = derive(blocks, "roof")
    records["roof_colour"] = np.select(
        [records["facade"] == Pattern.CLADDING, pitched],
        [tint(ids, roof_seeds, METAL_ROOF_COLOURS), tint(ids, roof_seeds, style.tiles)],
        tint(ids, roof_seeds, style.flat_roofs),
    )


def trim_material(ids: NDArray, facades: NDArray) -> NDArray[np.uint32]:
    """Packed materials for copings, cornices and door surrounds: metal on glass or cladding, else matte."""
    metal = (facades == Pattern.CURTAIN) | (facades == Pattern.CLADDING)
    return np.where(
        metal,
        pack_material(Pattern.METAL, choose(ids, "trim", METAL_TRIM_COLOURS)),
        pack_material(Pattern.MATTE, choose(ids, "trim", TRIM_COLOURS)),
    )
