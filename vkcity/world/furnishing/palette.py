"""Furniture's materials. A room takes a colour scheme, and each object looks its two finishes up in it."""

from enum import IntEnum

import numpy as np

from vkcity.model.materials import PATTERN_SHIFT, Pattern

SHADES = 8  # Of each finish in a scheme, for an object to pick from. Most finishes repeat one.


class Finish(IntEnum):
    WOOD = 0
    UPHOLSTERY = 1
    ACCENT = 2  # Cushions, throws and towels.
    CABINET = 3
    FRAME = 4  # Legs, handles and lamp stems.
    WORKTOP = 5
    LINEN = 6
    LAMP = 7
    ENAMEL = 8
    ART = 9  # This one and those after it differ from object to object.
    GLAZE = 10
    CLOTH = 11
    PACKET = 12
    CARDBOARD = 13


MATERIALS = {
    Finish.WOOD: Pattern.WOOD,
    Finish.UPHOLSTERY: Pattern.FABRIC,
    Finish.ACCENT: Pattern.FABRIC,
    Finish.LINEN: Pattern.FABRIC,
    Finish.LAMP: Pattern.ROOM_LAMP,
    Finish.ENAMEL: Pattern.CERAMIC,
    Finish.GLAZE: Pattern.CERAMIC,
}

# Wood, upholstery, accent, cabinet, frame, worktop, linen and lamp.
HOME_SCHEMES = [
    (0xC49A68, 0x6F8A7A, 0xD9A441, 0x8FA694, 0x2E2E30, 0xE6E1D6, 0xE8E0D0, 0xFFDDB0),  # Oak and sage.
    (0x7A5236, 0x2F4A6B, 0xC8693F, 0x35506E, 0xB8964F, 0xECE8E0, 0xE3DAC8, 0xFFD8A6),  # Walnut and navy.
    (0xD6B88C, 0x9A9C9E, 0x3F7F86, 0xE9E7E1, 0x2E2E30, 0xB98F5E, 0xEDE9E0, 0xFFE6C4),  # Birch and teal.
    (0x94623C, 0xB5603F, 0x3E5C55, 0xE2D6BE, 0x3A332E, 0x4A4744, 0xE6D9C0, 0xFFD6A0),  # Teak and rust.
    (0x5E4230, 0x35594A, 0xD8B25A, 0x3F6152, 0xB8964F, 0xE4DFD4, 0xDDD3BE, 0xFFD8A6),  # Green and brass.
    (0xB98B5C, 0xCDBFA6, 0x9C3F3A, 0x7F97A8, 0x4A4540, 0xEAE6DE, 0xF0EADC, 0xFFE0B8),  # Oatmeal and red.
    (0xA87A50, 0xC9973C, 0x394B63, 0x4A4F55, 0x2E2E30, 0xC9A476, 0xE4DFD4, 0xFFDDB0),  # Ochre and slate.
    (0xCBA77A, 0x76607A, 0xD9A08C, 0xD9CFC4, 0xB8964F, 0x5A5654, 0xEEE4DA, 0xFFE0B8),  # Plum and blush.
]
WORK_SCHEMES = [
    (0xCFAE80, 0x2F5F86, 0xE08A3C, 0xE4E4E0, 0x3A3D42, 0xECEBE6, 0xC9CCCE, 0xFFF4E4),
    (0xB98B5C, 0x3D7A6C, 0xD9B44A, 0xD5D8D4, 0xDADAD6, 0xECEBE6, 0xCFCBC0, 0xFFF0DA),
    (0x84593A, 0x3B3F46, 0xB5483A, 0x8A8F96, 0x26272A, 0xE2DFD8, 0xBDB8AE, 0xFFECD0),
    (0xD8BF98, 0xB8573A, 0x3E6C7E, 0xEAE8E2, 0x3A3D42, 0xF0EEE8, 0xD4CFC4, 0xFFF4E4),
    (0xC49A68, 0x4A5568, 0x7FA653, 0x566270, 0xB8BCC0, 0xECEBE6, 0xC4C8C8, 0xF6F6FF),
    (0x9C6E46, 0xC29435, 0x2F4A6B, 0xDEDAD0, 0x26272A, 0xE6E2D8, 0xD2CABA, 0xFFECD0),
]
COMMON: dict[Finish, tuple[int, ...]] = {
    Finish.ENAMEL: (0xECECE8,),
    Finish.GLAZE: (0xEFECE4, 0xEFECE4, 0x3F6F8F, 0xC4673F, 0x7C9A84, 0xD9B04E, 0x33363B, 0xD8C8B0),
    Finish.CLOTH: (0x8C2F2B, 0x27405F, 0x35604A, 0xC99A3E, 0xDDD3BC, 0x5B4636, 0x5F8796, 0xB8643C),
    Finish.PACKET: (0xCE3B2F, 0xE8B62E, 0x2F6FB5, 0x4C9A48, 0xE67E2E, 0xEFEBE0, 0x7A4A94, 0x35A3A8),
    Finish.CARDBOARD: (0xB98F5E, 0xC49C6C, 0xAD8252, 0xCBAA7C),
}
ART_COLOURS = (0xC4673F, 0x3F6F8F, 0xD9B04E, 0x7C9A84, 0xD9A08C, 0x27405F)


def _scheme_materials(scheme: tuple[int, ...]) -> list[list[int]]:
    colours = COMMON | {Finish(finish): (colour,) for finish, colour in enumerate(scheme)}
    colours[Finish.ART] = (scheme[Finish.UPHOLSTERY], scheme[Finish.ACCENT], *ART_COLOURS)
    patterns = {finish: MATERIALS.get(finish, Pattern.MATTE) << PATTERN_SHIFT for finish in Finish}
    return [[patterns[own] | colour for colour in (colours[own] * SHADES)[:SHADES]] for own in Finish]


_MATERIALS = np.array([_scheme_materials(scheme) for scheme in HOME_SCHEMES + WORK_SCHEMES], np.uint32)
PALETTE, _INDICES = np.unique(_MATERIALS, return_inverse=True)
# The index into PALETTE by scheme (those for homes first), finish and shade.
SCHEMES = _INDICES.reshape(_MATERIALS.shape).astype(np.uint8)


def matte(colour: int) -> int:
    return Pattern.MATTE << PATTERN_SHIFT | colour


def glossy(colour: int) -> int:
    return Pattern.CERAMIC << PATTERN_SHIFT | colour


def screen(colour: int) -> int:
    return Pattern.SCREEN << PATTERN_SHIFT | colour


# Packed materials that models use whatever the scheme.
WHITE = matte(0xEEECE6)
PAPER = matte(0xF2EFE6)
GREY = matte(0x8A8D90)
DARK = matte(0x2A2B2E)
SOIL = matte(0x33261C)
GREENS = (matte(0x3F7038), matte(0x2F5C33), matte(0x5A8A40))
TIMBER = Pattern.WOOD << PATTERN_SHIFT | 0x6B4A30
SHEETS = Pattern.FABRIC << PATTERN_SHIFT | 0xF0ECE2
STEEL = Pattern.METAL << PATTERN_SHIFT | 0xB9BDC2
BRASS = Pattern.METAL << PATTERN_SHIFT | 0xC9A550
BLACK_GLASS = glossy(0x15171A)
