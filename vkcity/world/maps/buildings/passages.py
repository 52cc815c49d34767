"""Openings at ground level, for the roads and paths that a map leads through its buildings."""

import numpy as np
import shapely
from numpy.typing import NDArray

from vkcity.arrays import Floats, Geometries
from vkcity.formats.scenery import Way
from vkcity.model.plane import from_pairs, pairs, unit
from vkcity.world.buildings.outline_repair import Shape, polygons_of, solid_pieces
from vkcity.world.buildings.records import Roof
from vkcity.world.ground.covers import KERB_HEIGHT
from vkcity.world.maps.buildings.canopies import POST, SLAB
from vkcity.world.maps.buildings.estimates import LEVEL_HEIGHT
from vkcity.world.maps.buildings.forms import LEAST_WALL
from vkcity.world.maps.features import PlacedScenery
from vkcity.world.roads.sections import LANE_WIDTH, SHOULDER

# The width and the least height of an opening, in metres, unless the map says. A road's takes two lanes.
OPENINGS = {
    Way.MAIN_ROAD: (7.6, 4.2),
    Way.STREET: (7.6, 3.8),
    Way.DRIVE: (3.9, 3.1),
    Way.MALL: (5.0, 3.1),
    Way.PATH: (2.7, 2.6),
    Way.RAILWAY: (5.0, 5.5),
}
WIDEST = 30.0
VERGE = 0.6  # Between a road and the side of its opening.
LOWEST = 2.1  # No ceiling is lower: a building that is too low for one is cut in two.
LEAST_CROSSING = 0.3  # Metres. A way that runs less far into a building only touches it.
TO_FLOOR = 0.9  # A ceiling rises this far to meet a floor, which keeps the windows above it in line.


def cut_through(
    shapes: Geometries, volumes: NDArray[np.void], scenery: PlacedScenery
) -> tuple[Geometries, NDArray[np.void]]:
    """The polygons and their VOLUMEs, with those that a passage crosses split into piers and lintels."""
    shapes, volumes = _without_posts(shapes, volumes, scenery)
    records = scenery.line_records
    # No building stops a motorway: one that stands across it is a toll gate.
    chosen = records["passage"] | (records["motorway"] & ~records["bridge"] & ~records["tunnel"])
    chosen &= shapely.length(scenery.lines) > 0
    if not chosen.any():
        return shapes, volumes
    lines, told = shapely.remove_repeated_points(scenery.lines[chosen]), scenery.line_records[chosen]
    widths, heights = np.array([OPENINGS[way] for way in told["way"]]).T
    widths = np.fmax(
        np.maximum(widths, _road_widths(told)), np.where(told["width"] < WIDEST, told["width"], np.nan)
    )
    heights = np.where(told["headroom"] > LOWEST, told["headroom"] + KERB_HEIGHT, heights)

    line, shape = shapely.STRtree(shapes).query(lines, "intersects")
    inside = shapely.intersection(lines[line], shapes[shape])
    small = shapely.length(inside) > np.sqrt(shapely.area(shapes[shape])) / 2  # Such as a post in the way.
    crossed = ((shapely.length(inside) > LEAST_CROSSING) | small) & (volumes["bottom"][shape] < heights[line])
    line, shape = line[crossed], shape[crossed]
    # Corridors run on past their ways' ends, to clear a wall that they meet at a slant.
    longer = [_extended(each, width) for each, width in zip(lines[line], widths[line], strict=True)]
    corridors = shapely.buffer(
        np.array(longer, object), widths[line] / 2, cap_style="flat", join_style="mitre"
    )

    split = [(np.delete(shapes, shape), np.delete(volumes, shape))]
    for each in np.unique(shape).tolist():
        own = shape == each
        pieces, source = polygons_of(shapely.intersection(corridors[own], shapes[each]))
        strays = pieces[~shapely.intersects(pieces, lines[line[own]][source])]  # In a wing across a court.
        opening = shapely.union_all(corridors[own]) - shapely.union_all(shapely.buffer(strays, LEAST_WALL))
        split += _split(shapes[each], volumes[each], opening, heights[line[own]].max())
    return np.concatenate([part for part, _ in split]), np.concatenate([part for _, part in split])


def _road_widths(records: NDArray[np.void]) -> Floats:
    return records["lanes"].sum(axis=1) * LANE_WIDTH + 2 * np.where(
        records["motorway"], SHOULDER + VERGE, VERGE
    )


def _without_posts(
    shapes: Geometries, volumes: NDArray[np.void], scenery: PlacedScenery
) -> tuple[Geometries, NDArray[np.void]]:
    """Without those posts of open roofs that would stand in a road."""
    posts, records = np.flatnonzero(shapely.area(shapes) < 2 * POST**2), scenery.line_records
    roads = (records["way"] <= Way.STREET) & ~records["tunnel"]
    tree = shapely.STRtree(shapes[posts])
    struck = posts[tree.query(scenery.lines[roads], "dwithin", _road_widths(records[roads]) / 2)[1]]
    return np.delete(shapes, struck), np.delete(volumes, struck)


def _extended(line: Shape, by: float) -> Shape:
    points = from_pairs(shapely.get_coordinates(line))
    points[[0, -1]] += by * unit(points[[0, -1]] - points[[1, -2]])
    return shapely.LineString(pairs(points))


def _split(shape: Shape, volume: np.void, opening: Shape, height: float) -> list[tuple[Geometries, NDArray]]:
    """What stands beside the opening, what spans it and, if the roof is pitched, that roof in one piece."""
    walls, roof = volume.copy(), volume.copy()
    is_pitched = volume["roof"] != Roof.FLAT and volume["top"] > LOWEST
    if is_pitched:
        middle = (volume["top"] + volume["bottom"]) / 2
        walls["top"] = roof["bottom"] = max(volume["top"] - LEAST_WALL, middle)
        walls["roof"], walls["rise"] = Roof.FLAT, 0
    lintel = walls.copy()
    lintel["bottom"] = max(min(_ceiling(volume, height), walls["top"] - SLAB), volume["bottom"])
    parts = [(solid_pieces(shape - opening), walls)]
    parts += [(solid_pieces(shape & opening), lintel)] * bool(lintel["bottom"] >= LOWEST)
    parts += [(np.array([shape]), roof)] * bool(is_pitched)
    return [(pieces, np.repeat(record, len(pieces))) for pieces, record in parts]


def _ceiling(volume: np.void, least: float) -> float:
    span = volume["top"] - KERB_HEIGHT
    floor = span / (volume["levels"] if volume["levels"] > 0 else max(round(span / LEVEL_HEIGHT), 1))
    level = KERB_HEIGHT + np.ceil((least - KERB_HEIGHT) / floor) * floor
    return level if level < least + TO_FLOOR else least
