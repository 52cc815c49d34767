"""A map's roads, railways, water, land cover and trees, classified by their OpenStreetMap tags."""

import math
import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import IntEnum
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from vkcity.formats.heights import CACHE_SIZE, parse_height, parse_levels
from vkcity.formats.speeds import parse_speed, usual_speed

Ring = NDArray[np.float64]  # N x 2, in the file's coordinates: open or closed, wound either way.
Tags = Mapping[str, Any]


class Way(IntEnum):
    MAIN_ROAD = 0
    STREET = 1
    DRIVE = 2  # Asphalt with no markings and no traffic.
    MALL = 3  # A street for pedestrians.
    PATH = 4
    RAILWAY = 5
    RIVER = 6
    STREAM = 7
    COAST = 8  # The sea is on its right.
    BANK = 9  # A piece of the outline of water that the edge of the file has cut.
    TREE_ROW = 10


class Cover(IntEnum):
    WATER = 0
    SQUARE = 1
    CAR_PARK = 2
    SAND = 3
    LAWN = 4
    PARK = 5
    WOOD = 6
    WORKS = 7
    CARRIAGEWAY = 8  # A road that is given as an area, and so has no lanes.


class MapPoint(IntEnum):
    TREE = 0
    SIGNALS = 1
    MINI_ROUNDABOUT = 2


_MAIN = ("motorway", "trunk", "primary", "secondary")
_MINOR = ("tertiary", "residential", "unclassified", "living_street", "road", "tertiary_link")
WAYS = {
    "highway": {
        **dict.fromkeys((*_MAIN, *(f"{name}_link" for name in _MAIN)), Way.MAIN_ROAD),
        **dict.fromkeys(_MINOR, Way.STREET),
        **dict.fromkeys(("service", "busway"), Way.DRIVE),
        **dict.fromkeys(("footway", "path", "cycleway", "steps", "track", "bridleway"), Way.PATH),
        "pedestrian": Way.MALL,
    },
    "railway": dict.fromkeys(("rail", "light_rail", "narrow_gauge"), Way.RAILWAY),
    "waterway": {"river": Way.RIVER, "canal": Way.RIVER, "stream": Way.STREAM},
    "natural": {"coastline": Way.COAST, "tree_row": Way.TREE_ROW},
}
_ROADS = {name for name, way in WAYS["highway"].items() if way <= Way.STREET}
COVERS = {
    "natural": {
        **dict.fromkeys(("grassland", "heath", "scrub", "wetland"), Cover.LAWN),
        **dict.fromkeys(("beach", "sand"), Cover.SAND),
        "water": Cover.WATER,
        "wood": Cover.WOOD,
    },
    "waterway": dict.fromkeys(("riverbank", "dock"), Cover.WATER),
    "leisure": {
        **dict.fromkeys(("park", "garden"), Cover.PARK),
        **dict.fromkeys(("pitch", "golf_course", "dog_park"), Cover.LAWN),
        "playground": Cover.SAND,
    },
    "landuse": {
        **dict.fromkeys(("grass", "meadow", "flowerbed", "village_green", "recreation_ground"), Cover.LAWN),
        **dict.fromkeys(("cemetery", "allotments", "orchard"), Cover.PARK),
        **dict.fromkeys(("industrial", "railway", "port", "construction", "garages"), Cover.WORKS),
        **dict.fromkeys(("basin", "reservoir"), Cover.WATER),
        "forest": Cover.WOOD,
    },
    "amenity": {"parking": Cover.CAR_PARK, "marketplace": Cover.SQUARE},
    "place": {"square": Cover.SQUARE},
    "man_made": {"pier": Cover.SQUARE},
}
SPOTS = {
    "natural": {"tree": MapPoint.TREE},
    "highway": {"traffic_signals": MapPoint.SIGNALS, "mini_roundabout": MapPoint.MINI_ROUNDABOUT},
}
SCENERY_KEYS = {*WAYS, *COVERS}
ROADSIDE = ("sidewalk", "crossing", "traffic_island")  # Every road gets its own pavements and crossings.
NO = {"no", "false", "0", "0.0", "none"}
PASSAGES = {"building_passage", "passage"}  # Of `tunnel`.
INDOOR_PARKING = {"underground", "multi-storey", "rooftop", "lane", "street_side"}
WATER_WAYS = (Way.RIVER, Way.STREAM, Way.COAST, Way.BANK)
ROUNDABOUTS = {"roundabout", "circular"}  # Of `junction`.
BACKWARDS = {"-1", "-1.0", "reverse"}  # Of `oneway`.
ONE_WAY = {*BACKWARDS, "yes", "true", "1", "1.0", "reversible"}
ACCESS_KEYS = ("motorcar", "motor_vehicle", "vehicle", "access")  # The first that a road has holds for cars.
CLOSED = {*NO, "agricultural", "forestry", "emergency", "official", "delivery", "bus", "psv"}
NO_PARKING = {"no", "no_parking", "no_stopping", "fire_lane"}
SHARED_LANE = 5.0  # The width of a two-way road that has one lane.
SPEED_KEYS = ("maxspeed", "maxspeed_forward", "maxspeed_backward", "maxspeed_type", "source_maxspeed")
MOST_LANES, MOST_LAYERS = 6, 5  # Each way.
_LEVEL = re.compile(r"(?<![\d.])-?\d+(?:\.\d+)?")  # In "-2;-1", "-2--1" or "-1-3".


class MapLine(NamedTuple):
    points: Ring  # On a one-way road, in the order in which they are driven.
    way: Way
    width: float = math.nan
    layer: int = 0  # Unless the map says otherwise, 1 on a bridge and -1 in a tunnel.
    bridge: bool = False
    tunnel: bool = False
    passage: bool = False  # It runs through the buildings in its way, at ground level.
    headroom: float = math.nan
    # The rest are for roads.
    lanes: tuple[int, int] = (0, 0)  # Forwards and backwards.
    speed: float = math.nan  # Its limit, in metres a second.
    motorway: bool = False
    link: bool = False  # A slip road.
    roundabout: bool = False
    closed: bool = False  # To cars.
    no_parking: bool = False  # At either kerb.


@dataclass(eq=False)
class Scenery:
    lines: list[MapLine] = field(default_factory=list)
    areas: list[tuple[list[Ring], Cover]] = field(default_factory=list)  # An outline and its holes.
    spots: dict[MapPoint, list[tuple[float, float]]] = field(default_factory=lambda: defaultdict(list))
    is_noded: bool = False  # Whether the format promises that roads share a point wherever they meet.

    def __len__(self) -> int:
        return len(self.lines) + len(self.areas) + sum(map(len, self.spots.values()))

    def add_line(self, points: Ring, tags: Tags) -> None:
        way = _look_up(WAYS, tags)
        if tunnel := _is_road_tunnel(tags):
            way = min(WAYS["highway"].get(value, Way.PATH) for value in values_of(tags, "highway"))
        is_tram = way is None and tags.get("railway") == "tram"
        if is_tram and not PASSAGES.isdisjoint(values_of(tags, "tunnel")):
            way = Way.DRIVE  # Trams' rails are not drawn, but they need their way through a building.
        if way is None or len(points) < 2:
            return
        passage = way <= Way.RAILWAY and not tunnel and _is_passage(tags)
        if way is Way.PATH and not passage and tags.get(str(tags["highway"])) in ROADSIDE:
            return
        if way in WATER_WAYS and is_set(tags, "tunnel"):
            return
        bridge = is_set(tags, "bridge") and not tunnel
        width, layer = parse_height(tags.get("width")), 0 if passage else _layer(tags, bridge, tunnel)
        limit = parse_height(tags.get("maxheight_physical", tags.get("maxheight"))) if passage else math.nan
        line = MapLine(points, way, width, layer, bridge, tunnel, passage, limit)
        self.lines.append(_as_road(line, tags) if way <= Way.STREET else line)

    def add_spot(self, point: tuple[float, float], tags: Tags) -> None:
        if (spot := _look_up(SPOTS, tags)) is not None:
            self.spots[spot].append(point)

    @property
    def is_drawn(self) -> bool:
        """Whether it has roads or water. Without either, the ground is made up from the buildings alone."""
        ways = {line.way for line in self.lines if not line.tunnel}
        has_lines = not ways.isdisjoint((Way.MAIN_ROAD, Way.STREET, *WATER_WAYS))
        return has_lines or any(cover in (Cover.WATER, Cover.CARRIAGEWAY) for _, cover in self.areas)


def cover_of(tags: Tags) -> Cover | None:
    """What an area with these tags is covered with, if it lies on the ground."""
    is_area = is_set(tags, "area") or tags.get("type") == "multipolygon"
    if is_area and (way := _look_up(WAYS, tags)) is not None and way <= Way.PATH:
        return Cover.SQUARE if way >= Way.MALL else Cover.CARRIAGEWAY
    return _look_up(COVERS, tags)


def is_coast(tags: Tags) -> bool:
    return tags.get("natural") == "coastline"


def is_set(tags: Tags, key: str) -> bool:
    return key in tags and not values_of(tags, key) <= NO


def is_tunnel(tags: Tags) -> bool:
    """Whether it is a real tunnel, and not a passage through a building."""
    return is_set(tags, "tunnel") and PASSAGES.isdisjoint(values_of(tags, "tunnel"))


def values_of(tags: Tags, key: str) -> frozenset[str]:
    """A tag's values, split at semicolons, in lower case."""
    return _split(str(tags[key])) if key in tags else frozenset()


def highest(tags: Tags, key: str) -> float:
    """The highest `level` or `layer` that the tag names, or 0."""
    return max(map(float, _LEVEL.findall(str(tags[key]))), default=0) if key in tags else 0


@lru_cache(CACHE_SIZE)
def _split(text: str) -> frozenset[str]:
    return frozenset(value.strip() for value in text.lower().split(";"))


def is_merged(tags: Tags) -> bool:
    """Whether osmnx made it of several ways. It does not say which of them a tag belongs to."""
    return len(values_of(tags, "osmid")) > 1


def _is_road_tunnel(tags: Tags) -> bool:
    is_road = not values_of(tags, "highway").isdisjoint(_ROADS)
    return is_road and is_tunnel(tags) and not (is_merged(tags) or is_set(tags, "indoor"))


def _as_road(line: MapLine, tags: Tags) -> MapLine:
    """The line with its lanes, its direction, its speed limit, and who may drive and park on it."""
    classes, oneway = values_of(tags, "highway"), values_of(tags, "oneway")
    roundabout = not ROUNDABOUTS.isdisjoint(values_of(tags, "junction"))
    motorway = not classes.isdisjoint(("motorway", "motorway_link"))
    link = all(name.endswith("_link") for name in classes)
    # osmnx writes "False" for any way that it does not know to be one-way, circular junctions too.
    one_way = bool(oneway & ONE_WAY) or (roundabout and "no" not in oneway) or (motorway and not oneway)
    total = parse_levels(tags.get("lanes"))
    if one_way:
        usual = 1 if roundabout or classes.isdisjoint(("motorway", "trunk")) else 2
        contraflow = parse_levels(tags.get("lanes_forward" if oneway & BACKWARDS else "lanes_backward"))
        lanes = _lane_count(total - _lane_count(contraflow, 0), usual), 0
    else:
        if total == 1 and math.isnan(line.width):
            line = line._replace(width=SHARED_LANE)
        total -= _lane_count(parse_levels(tags.get("lanes_both_ways")), 0)
        ahead, back = (parse_levels(tags.get(key)) for key in ("lanes_forward", "lanes_backward"))
        ahead = _lane_count(ahead, _lane_count(total - back, _lane_count((total + 1) // 2, 1)))
        lanes = ahead, _lane_count(back, _lane_count(total - ahead, 1))
        if values_of(tags, "reversed") == {"true"}:  # osmnx's copy of a street for the way back.
            lanes = lanes[::-1]
    stated = (parse_speed(values_of(tags, key)) for key in SPEED_KEYS)
    access = next((values_of(tags, key) for key in ACCESS_KEYS if key in tags), frozenset())
    return line._replace(
        points=line.points[::-1] if oneway & BACKWARDS else line.points,
        lanes=lanes,
        speed=next((speed for speed in stated if speed > 0), usual_speed(classes)),
        motorway=motorway or is_set(tags, "motorroad"),
        link=link,
        roundabout=roundabout and one_way,
        closed=bool(access) and access <= CLOSED,
        no_parking=all(_bans_parking(tags, kerb) for kerb in ("left", "right")),
    )


def _bans_parking(tags: Tags, kerb: str) -> bool:
    keys = (f"parking_{kerb}", "parking_both", f"parking_lane_{kerb}", "parking_lane_both")
    return any(NO_PARKING & values_of(tags, key) for key in keys if key in tags)


def _lane_count(stated: float, otherwise: int) -> int:
    return min(int(stated), MOST_LANES) if stated >= 1 else otherwise


def _layer(tags: Tags, bridge: bool, tunnel: bool) -> int:
    return int(min(max(highest(tags, "layer"), -MOST_LAYERS), MOST_LAYERS)) or bridge - tunnel


def _is_passage(tags: Tags) -> bool:
    if "tunnel" not in tags and "covered" not in tags:
        return False
    if is_set(tags, "bridge") or highest(tags, "level") > 0:
        return False
    covered = "yes" in values_of(tags, "covered") and tags.get("service") != "parking_aisle"
    on_ground = highest(tags, "layer") == highest(tags, "level") == 0
    return is_set(tags, "tunnel") or (covered and on_ground)


def _look_up(table: Mapping[str, Mapping[str, Any]], tags: Tags) -> Any:
    """The entry for the first key with a known value, or None. Of several values, the larger road wins."""
    for key, known in table.items():
        if key in tags and (found := [known[value] for value in values_of(tags, key) if value in known]):
            return None if _is_hidden(tags) else min(found)
    return None


def _is_hidden(tags: Tags) -> bool:
    if is_tunnel(tags) or is_set(tags, "indoor") or values_of(tags, "parking") & INDOOR_PARKING:
        return True
    return tags.get("location") in ("underground", "roof", "rooftop")
