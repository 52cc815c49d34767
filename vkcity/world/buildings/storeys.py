"""Floors for mapped volumes, whose heights are the map's and need not be whole floors."""

import numpy as np
from numpy.typing import NDArray

from vkcity.arrays import Floats, Mask, Records
from vkcity.model.materials import Pattern
from vkcity.model.polygons import Polygons, spread
from vkcity.world.buildings.records import SHAPE, Buildings, Roof, Use, styled

LOWEST_FLOOR, HIGHEST_FLOOR = 2.4, 6.0  # Metres. A stated level count that implies other heights is ignored.
LOFTY_FLOOR, HALL_FLOOR, OFFICE_FLOOR, HOME_FLOOR = 8.0, 6.0, 3.8, 3.2
ALIGNED = 1e-6  # In floors.


def fit_floors(records: Records, entered: Records) -> None:
    """Set each building's floor height so that whole floors fill `entered`, the VOLUME with its door."""
    span = entered["top"] - records["base"]
    usual = np.select(
        [entered["lofty"], records["facade"] == Pattern.CLADDING, records["use"] == Use.OFFICES],
        [LOFTY_FLOOR, HALL_FLOOR, OFFICE_FLOOR],
        HOME_FLOOR,
    )
    usual = styled(records, "floor_height", usual)
    levels = np.round(entered["levels"])
    believable = (span >= levels * LOWEST_FLOOR) & (span <= levels * HIGHEST_FLOOR) & ~entered["lofty"]
    believable &= records["style"]["floor_height"] == 0
    guessed = np.minimum(np.round(span / usual), span // LOWEST_FLOOR)
    records["floor_height"] = span / np.maximum(np.where(believable, levels, guessed), 1)


def stack_shapes(
    records: Records, volumes: Records, polygons: Polygons, bays: NDArray[np.uint16]
) -> Buildings:
    """A shape for each volume. One that starts on a floor and ends between two gets a roomless cap."""
    base, pitch = records["base"][volumes["building"]], records["floor_height"][volumes["building"]]
    start, end = (np.maximum(volumes["bottom"], base) - base) / pitch, (volumes["top"] - base) / pitch
    capped = (start > 0) & _is_whole(start) & ~_is_whole(end) & (end - start > 1)
    source, piece = spread(1 + capped)
    volumes, base, pitch = volumes[source], base[source], pitch[source]
    start, end = start[source], end[source]
    under_cap, is_cap = capped[source] & (piece == 0), piece > 0

    shapes = np.zeros(len(source), SHAPE)
    for field in ("building", "ridge", "colour", "roof_colour"):
        shapes[field] = volumes[field]
    shapes["bottom"] = np.where(is_cap, base + np.floor(end) * pitch, np.maximum(volumes["bottom"], base))
    shapes["top"] = np.where(under_cap, base + np.floor(end) * pitch, volumes["top"])
    shapes["roof"] = np.where(under_cap, Roof.FLAT, volumes["roof"])
    shapes["roof_rise"] = np.where(under_cap, 0, volumes["rise"])
    end = np.where(under_cap, np.floor(end), end)
    roomless = is_cap | ((start > 0) & (shapes["top"] - shapes["bottom"] < LOWEST_FLOOR))
    shapes["floors"] = np.where(roomless, 0, np.maximum(np.round(end - start), 1))
    shapes["first_floor"] = np.maximum(np.round(start), start > 0)
    _separate_unaligned(shapes, aligned=_is_whole(start) & _is_whole(end))
    records["floors"] = 0
    np.maximum.at(records["floors"], shapes["building"], shapes["first_floor"] + shapes["floors"])

    outlines, edges = polygons.take(source), polygons.edges_of(source)
    doors = records["entrance_edge"]
    doors[doors >= 0] = np.flatnonzero(~is_cap[outlines.owner])[doors[doors >= 0]]
    return Buildings(records, shapes, outlines, np.where(is_cap[outlines.owner], 0, bays[edges]))


def _is_whole(floors: Floats) -> Mask:
    return np.abs(floors - np.round(floors)) < ALIGNED


def _separate_unaligned(shapes: Records, aligned: Mask) -> None:
    """Renumber shapes whose floors are not `aligned`, since floor plans join consecutive floors by stairs."""
    building = shapes["building"].astype(np.int64) << 16
    landings = (building + shapes["first_floor"] + shapes["floors"])[aligned]
    while (wrong := ~aligned & np.isin(building + shapes["first_floor"], landings)).any():
        shapes["first_floor"][wrong] += 1
