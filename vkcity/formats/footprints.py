"""What a map file holds, whatever its format."""

import json
import math
from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

import msgspec

from vkcity.errors import InputError
from vkcity.formats.scenery import Ring, Scenery

OSM_CREDIT = "© OpenStreetMap contributors"
TRIANGLE = 3  # The fewest points in a ring.


class NotInMapError(InputError):
    """A map's file lacks the property or the layer that a key of `city` names."""

    def __init__(self, key: str, problem: str) -> None:
        super().__init__(key, problem)
        self.key = key

    def __str__(self) -> str:
        return "city.{}: {}".format(*self.args)


class Form(NamedTuple):
    """What a map says of a building beside its height. NaN, 0 and "" are unknown."""

    min_height: float = math.nan
    min_level: float = math.nan
    roof: str = ""
    roof_height: float = math.nan
    roof_levels: float = math.nan
    roof_direction: float = math.nan  # The compass bearing down its slope, in degrees.
    ridge_across: bool = False
    colour: int = 0  # 0xRRGGBB
    roof_colour: int = 0
    material: str = ""
    underground: bool = False
    open_sided: bool = False  # A roof with no walls.


class Footprint(NamedTuple):
    polygons: list[list[Ring]]  # Each is an outline and then its holes.
    height: float  # Metres, to the top of the roof; NaN where unknown.
    levels: float  # NaN where unknown.
    kind: str  # Such as "garage"; empty where unknown.
    form: Form = Form()
    feature: bytes = b""  # From `pack_feature`.


def pack_feature(source_id: object, properties: object) -> bytes:
    """A feature's id and properties as JSON, which takes a tenth of the memory that a dict does."""
    feature = {"id": source_id, "properties": properties if isinstance(properties, dict) else {}}
    try:
        return msgspec.json.encode(feature, enc_hook=str)
    except UnicodeEncodeError:  # JSON can spell half a character, and UTF-8 cannot.
        text = json.dumps(feature, ensure_ascii=False, default=str).encode(errors="replace")
        return msgspec.json.encode(json.loads(text))


@dataclass(eq=False)
class MapFile:
    name: str
    crs: str | None = None  # None where the file names no coordinate system.
    credit: str | None = None
    footprints: list[Footprint] = field(default_factory=list)
    parts: list[Footprint] = field(default_factory=list)
    possible_parts: list[Footprint] = field(default_factory=list)  # Buildings, unless an outline holds them.
    scenery: Scenery = field(default_factory=Scenery)
    skipped: Counter[str] = field(default_factory=Counter)  # Features left out, by reason.
    unreadable_heights: int = 0
    axes_are_certain: bool = False  # The format names its longitudes and latitudes.
    has_grid_bearings: bool = False  # Roofs' directions count from the +Y of its coordinates, not from north.
    has_former_origin: bool = True  # vkcity 0.4 read this format.

    def buildings_and_parts(self) -> tuple[list[Footprint], list[Footprint]]:
        """In a file of parts alone, they stand for its buildings."""
        whole = self.footprints + self.possible_parts
        return (whole, self.parts) if whole else (self.parts, [])

    def outer_rings(self) -> list[Ring]:
        """The outlines of its buildings."""
        polygons = (polygon for each in self.buildings_and_parts()[0] for polygon in each.polygons)
        return [polygon[0] for polygon in polygons if polygon and len(polygon[0]) >= TRIANGLE]

    def without_buildings(self, skipped: Counter[str] | None = None) -> InputError:
        """The error for a file in which no building is usable."""
        skipped = skipped or self.skipped + Counter({"no area": len(self.buildings_and_parts()[0])})
        reasons = ", ".join(f"{reason}: {count:,}" for reason, count in (+skipped).items())
        detail = f"Features skipped were {reasons}." if reasons else "It has no features tagged as buildings."
        return InputError(
            f"{self.name} has no building footprints, which are polygons or closed ways. {detail}"
        )
