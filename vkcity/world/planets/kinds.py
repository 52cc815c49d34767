"""What each kind of planet is made of. Colours are linear."""

from typing import NamedTuple

import numpy as np

Colour = tuple[float, float, float]


class Palette(NamedTuple):
    shore: Colour
    dry: Colour  # Gentle ground, from the driest to the wettest.
    damp: Colour
    wet: Colour
    rock: Colour
    strata: Colour
    shallows: Colour
    deeps: Colour
    warmth: float  # At the equator's sea level. It falls by 1 to the poles, and snow lies below 0.
    sea: float  # 1 if water fills what lies below the sphere.
    towns: float  # How brightly the night side is lit.


class Air(NamedTuple):
    """Optical depths are straight up from sea level."""

    gas: Colour
    dust: Colour
    clouds: float  # The share of the sky that they cover, roughly.


class PlanetKind(NamedTuple):
    land: float  # These three are copied to `Relief`.
    mountains: float
    craters: float
    palette: Palette
    air: Air


def dtype_of(record: type[Palette | Air]) -> np.dtype:
    return np.dtype(
        [(name, "f4", () if kind is float else 3) for name, kind in record.__annotations__.items()]
    )


PALETTE, AIR = dtype_of(Palette), dtype_of(Air)
NO_COLOUR = (0.0, 0.0, 0.0)

KINDS = {
    "temperate": PlanetKind(
        land=-0.06,
        mountains=1.0,
        craters=0.0,
        palette=Palette(
            shore=(0.42, 0.36, 0.24),
            dry=(0.36, 0.25, 0.12),
            damp=(0.1, 0.14, 0.035),
            wet=(0.018, 0.055, 0.018),
            rock=(0.07, 0.066, 0.066),
            strata=(0.19, 0.16, 0.125),
            shallows=(0.012, 0.15, 0.17),
            deeps=(0.002, 0.012, 0.05),
            warmth=0.76,
            sea=1.0,
            towns=1.0,
        ),
        air=Air(gas=(0.032, 0.082, 0.21), dust=(0.012, 0.012, 0.012), clouds=0.5),
    ),
    "desert": PlanetKind(
        land=0.35,
        mountains=0.9,
        craters=0.8,
        palette=Palette(
            shore=(0.16, 0.07, 0.04),
            dry=(0.55, 0.28, 0.11),
            damp=(0.4, 0.15, 0.055),
            wet=(0.17, 0.07, 0.04),
            rock=(0.17, 0.065, 0.035),
            strata=(0.42, 0.22, 0.12),
            shallows=NO_COLOUR,
            deeps=NO_COLOUR,
            warmth=0.98,
            sea=0.0,
            towns=0.0,
        ),
        air=Air(gas=(0.09, 0.055, 0.035), dust=(0.05, 0.035, 0.02), clouds=0.0),
    ),
    "frozen": PlanetKind(
        land=0.12,
        mountains=1.0,
        craters=0.0,
        palette=Palette(
            shore=(0.3, 0.42, 0.5),
            dry=(0.4, 0.5, 0.6),
            damp=(0.22, 0.36, 0.48),
            wet=(0.1, 0.2, 0.33),
            rock=(0.04, 0.05, 0.075),
            strata=(0.14, 0.22, 0.32),
            shallows=(0.03, 0.3, 0.33),
            deeps=(0.003, 0.05, 0.09),
            warmth=0.42,
            sea=1.0,
            towns=0.0,
        ),
        air=Air(gas=(0.03, 0.11, 0.15), dust=(0.015, 0.015, 0.015), clouds=0.2),
    ),
    "barren": PlanetKind(
        land=0.2,
        mountains=0.25,
        craters=2.4,
        palette=Palette(
            shore=(0.085, 0.085, 0.095),
            dry=(0.3, 0.29, 0.27),
            damp=(0.24, 0.23, 0.22),
            wet=(0.17, 0.17, 0.17),
            rock=(0.2, 0.19, 0.185),
            strata=(0.34, 0.33, 0.31),
            shallows=NO_COLOUR,
            deeps=NO_COLOUR,
            warmth=9.0,
            sea=0.0,
            towns=0.0,
        ),
        air=Air(gas=NO_COLOUR, dust=NO_COLOUR, clouds=0.0),
    ),
}
