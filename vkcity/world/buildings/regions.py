"""How buildings usually look in broad regions of the world. It fills in only what a map leaves unsaid."""

from collections.abc import Mapping
from enum import IntEnum
from typing import NamedTuple

from vkcity.model.materials import Pattern

BRICK, STONE, PLASTER, CONCRETE = Pattern.BRICK, Pattern.STONE, Pattern.PLASTER, Pattern.CONCRETE
RIBBON = Pattern.RIBBON

Weights = Mapping[Pattern, float]
Palette = tuple[int, ...]  # sRGB albedos, in an order in which neighbours go well together.


class WorldRegion(IntEnum):
    NORTH_AMERICA = 0  # And every generated city.
    NORDIC = 1
    NORTH_SEA = 2
    FRANCE = 3
    CENTRAL_EUROPE = 4
    EASTERN_EUROPE = 5
    MEDITERRANEAN = 6
    ARID = 7
    EAST_ASIA = 8
    TROPICAL = 9
    NEW_WORLD = 10  # Other temperate lands, and the warm south and west of the United States.


class Architecture(NamedTuple):
    offices: Weights  # Of facades.
    flats: Weights
    houses: Weights
    walls: Mapping[Pattern, Palette]  # Where they differ from the usual ones.
    tiles: Palette  # Of pitched roofs.
    pitched_houses: float  # The shares that have a pitched roof: of houses,
    pitched_blocks: float  # and of larger buildings that stand wall to wall.
    hipped: float  # The share of houses' pitched roofs that are hipped.
    balconies: float  # The share of blocks of flats with them on the street side.
    flat_roofs: Palette = (0x685854, 0x766C64, 0x4C4D52, 0x5C5C60, 0x6E6D6B, 0x7E7A74, 0x8E8A82, 0xA09F9C)


MIXED_TILES = (0xA06C50, 0x965E48, 0x885644, 0x745044, 0x62504A, 0x585250, 0x4C5056, 0x5C626A)
RED_TILES = (0xA86848, 0xA05C42, 0x94523E, 0x884C3C, 0x784838, 0x684840, 0x545054)
TERRACOTTA = (0xC08C64, 0xBC7C54, 0xB46E4A, 0xA86446, 0xB07858, 0x9C6850)
SLATE_AND_ZINC = (0x7C5848, 0x5C5654, 0x484C54, 0x545A64, 0x68707A, 0x7A828C)
PAINTED_SHEET = (0x884C40, 0x744038, 0x38383C, 0x44464A, 0x585C60, 0x787C80, 0x5C786C)
PALE_ROOFS = (0xA88C74, 0xB0A08C, 0x9C968C, 0xB4B0A8, 0xC4C0B6, 0x8C8C8C)
NORDIC_PLASTER = (0xA86850, 0xC89478, 0xD4A860, 0xDCC080, 0xE0D2A8, 0xDEDAD0, 0xC4C2BA, 0xB0BCA8, 0xA8B8C4)
PASTELS = (0xC8A090, 0xD8B898, 0xDCC488, 0xE0D4AC, 0xE0DCD0, 0xD0CCC4, 0xBCC4AC, 0xB4C0C8)
WARM_PLASTER = (0xC88464, 0xDCA484, 0xE4BC9C, 0xDCB470, 0xE4CC94, 0xE8DCBC, 0xE8E2D2, 0xE4E2DC)
SANDS = (0xB89870, 0xC8AC84, 0xD4BC98, 0xDCCCAC, 0xE4DCC8, 0xE6E2D8)
BRIGHT_PLASTER = (0xC88070, 0xDCA878, 0xE0C878, 0xE2DCC8, 0xDEDCD6, 0xC0BCB0, 0xA0C0A8, 0x90B4C8)
GREY_PLASTER = (0x9C8878, 0xB8A894, 0xCCC4B4, 0xDCDAD4, 0xC8CACA, 0xACB0B4)
LIMESTONE = (0xC4B494, 0xD0C2A4, 0xDACEB4, 0xE0D8C4, 0xD4CCBC)

ARCHITECTURE = {
    WorldRegion.NORTH_AMERICA: Architecture(
        {STONE: 4, BRICK: 3, CONCRETE: 2, RIBBON: 1}, {BRICK: 5, STONE: 2.5, PLASTER: 2.5},
        {PLASTER: 6, BRICK: 4}, {}, MIXED_TILES, 1, 0, 0.35, 0.6,
    ),
    WorldRegion.NORDIC: Architecture(
        {PLASTER: 5, STONE: 2, BRICK: 2, RIBBON: 1}, {PLASTER: 7, BRICK: 2, STONE: 1},
        {PLASTER: 9, BRICK: 1}, {PLASTER: NORDIC_PLASTER}, PAINTED_SHEET, 1, 0.85, 0.15, 0.2,
    ),
    WorldRegion.NORTH_SEA: Architecture(
        {BRICK: 4, STONE: 3, CONCRETE: 2, RIBBON: 1}, {BRICK: 8, STONE: 1, PLASTER: 1},
        {BRICK: 8, PLASTER: 2}, {}, MIXED_TILES, 1, 0.75, 0.25, 0.15,
    ),
    WorldRegion.FRANCE: Architecture(
        {STONE: 6, PLASTER: 2, CONCRETE: 1, RIBBON: 1}, {STONE: 6, PLASTER: 3.5, BRICK: 0.5},
        {PLASTER: 7, STONE: 2, BRICK: 1}, {STONE: LIMESTONE, PLASTER: LIMESTONE}, SLATE_AND_ZINC,
        1, 0.9, 0.35, 0.5,
    ),
    WorldRegion.CENTRAL_EUROPE: Architecture(
        {PLASTER: 5, STONE: 2, CONCRETE: 1, RIBBON: 1, BRICK: 1}, {PLASTER: 9, BRICK: 0.5, STONE: 0.5},
        {PLASTER: 9, BRICK: 1}, {PLASTER: PASTELS}, RED_TILES, 1, 0.85, 0.25, 0.4,
    ),
    WorldRegion.EASTERN_EUROPE: Architecture(
        {PLASTER: 4, CONCRETE: 3, STONE: 2, RIBBON: 1}, {PLASTER: 4, CONCRETE: 4, BRICK: 2},
        {PLASTER: 6, BRICK: 4}, {PLASTER: PASTELS}, PAINTED_SHEET, 1, 0.7, 0.4, 0.7,
    ),
    WorldRegion.MEDITERRANEAN: Architecture(
        {PLASTER: 6, STONE: 2, CONCRETE: 1, RIBBON: 1}, {PLASTER: 9, STONE: 1}, {PLASTER: 9, STONE: 1},
        {PLASTER: WARM_PLASTER, STONE: LIMESTONE}, TERRACOTTA, 0.9, 0.7, 0.7, 0.9, PALE_ROOFS,
    ),
    WorldRegion.ARID: Architecture(
        {PLASTER: 4, STONE: 3, CONCRETE: 2, RIBBON: 1}, {PLASTER: 7, STONE: 2, CONCRETE: 1},
        {PLASTER: 8, STONE: 2}, {PLASTER: SANDS, STONE: SANDS}, TERRACOTTA, 0, 0, 0.7, 0.7, PALE_ROOFS,
    ),
    WorldRegion.EAST_ASIA: Architecture(
        {CONCRETE: 5, RIBBON: 3, PLASTER: 2}, {CONCRETE: 5, PLASTER: 4.5, BRICK: 0.5},
        {PLASTER: 8, CONCRETE: 2}, {PLASTER: GREY_PLASTER}, SLATE_AND_ZINC, 0.75, 0, 0.5, 0.9,
    ),
    WorldRegion.TROPICAL: Architecture(
        {CONCRETE: 4, PLASTER: 4, RIBBON: 2}, {PLASTER: 7, CONCRETE: 3}, {PLASTER: 9, BRICK: 1},
        {PLASTER: BRIGHT_PLASTER}, MIXED_TILES, 0.6, 0.1, 0.6, 0.8, PALE_ROOFS,
    ),
    WorldRegion.NEW_WORLD: Architecture(
        {CONCRETE: 3, PLASTER: 3, BRICK: 2, STONE: 1, RIBBON: 1}, {PLASTER: 6, BRICK: 2, CONCRETE: 2},
        {PLASTER: 7, BRICK: 3}, {}, MIXED_TILES, 1, 0, 0.6, 0.7,
    ),
}  # fmt: skip

COUNTRIES = {
    WorldRegion.NORTH_AMERICA: "US CA",
    WorldRegion.NORDIC: "FI AX SE NO SJ IS FO GL EE LV LT",
    WorldRegion.NORTH_SEA: "GB IE IM JE GG NL BE DK",
    WorldRegion.FRANCE: "FR",
    WorldRegion.CENTRAL_EUROPE: "DE AT CH LI LU CZ SK PL HU SI RO BG RS BA XK MK",
    WorldRegion.EASTERN_EUROPE: "RU UA BY MD GE AM AZ KZ KG UZ TJ MN",
    WorldRegion.MEDITERRANEAN: "ES PT AD GI MC IT SM VA HR ME AL GR CY TR LB",
    WorldRegion.ARID: "MA EH DZ TN LY EG SD MR ML NE TD MT IL PS JO SY IQ IR SA YE OM AE QA BH KW AF PK TM",
    WorldRegion.EAST_ASIA: "JP KR KP CN TW HK MO SG",
}
TROPICS = 28.0  # Degrees of latitude within which any other country is TROPICAL.
SOUTHERN_FRANCE, SUN_BELT, PACIFIC_WEST = 45.0, 35.0, -104.0  # Two latitudes and a longitude.


def region_of(country: str | None, longitude: float, latitude: float) -> WorldRegion:
    """The region of a place in the country with this ISO 3166 alpha-2 code."""
    if country == "FR" and latitude < SOUTHERN_FRANCE:
        return WorldRegion.MEDITERRANEAN
    if country in ("US", "CA") and (latitude < SUN_BELT or longitude < PACIFIC_WEST):
        return WorldRegion.NEW_WORLD
    listed = (region for region, codes in COUNTRIES.items() if country in codes.split())
    return next(listed, WorldRegion.TROPICAL if abs(latitude) < TROPICS else WorldRegion.NEW_WORLD)
