"""The rectangle that each building stands on, by which a point of a stand-in is traced to its building."""

import numpy as np

from vkcity.arrays import Floats, Records
from vkcity.model.polygons import quarter_turn
from vkcity.world.buildings.records import Buildings
from vkcity.world.buildings.solids import Solids
from vkcity.world.city.horizon import LOOKS
from vkcity.world.city.lots import Zone
from vkcity.world.ground.covers import KERB_HEIGHT
from vkcity.world.ground.ground import Ground

PLOT = np.dtype([
    ("centre", "f8", 2),  # (x, z)
    ("axis", "f4", 2),
    ("half", "f4", 2),  # Metres along the axis and across it.
    ("bottom", "f4"),
    ("height", "f4"),
    ("ceiling", "f4"),  # No point of it has a greater y. Infinite where the height is only typical.
    ("drawn_until", "f4"),  # Metres for the standard lens, up to which it is sure to have a stand-in.
    ("id", "u4"),
], align=True)  # fmt: skip

TYPICAL_HOUSE, FRONT_LAWN = (14.0, 8.6), 5.0  # Metres: its width with the garage, and its depth.


def plots_of(buildings: Buildings) -> Records:
    """A PLOT round each building's lowest shape, as high as the whole building."""
    solids = Solids.around(buildings)
    first = np.searchsorted(buildings.shapes["building"], np.arange(len(buildings)))
    plots, lowest = np.zeros(len(buildings), PLOT), solids[first]
    plots["centre"], plots["axis"], plots["half"] = lowest.centre, lowest.axis, lowest.half
    plots["bottom"], plots["ceiling"] = lowest.bottom, np.maximum.reduceat(solids.top, first)
    plots["height"], plots["drawn_until"] = plots["ceiling"] - plots["bottom"], np.inf
    plots["id"] = np.maximum(buildings.records["id"], 1)
    return plots


def plots_on(lots: Records, ground: Ground, drawn_until: Floats) -> Records:
    """A PLOT for each lot, without making its building, which takes several times as long."""
    plots, is_house = np.zeros(len(lots), PLOT), lots["zone"] == Zone.HOUSE
    half = np.stack([lots["width"], lots["depth"]], axis=1) / 2
    forwards = is_house * (half[:, 1] - FRONT_LAWN - TYPICAL_HOUSE[1] / 2)
    half[is_house] = np.divide(TYPICAL_HOUSE, 2)
    plots["centre"] = centre = lots["centre"] + quarter_turn(lots["axis"]) * forwards[:, None]
    plots["axis"], plots["half"], plots["id"] = lots["axis"], half, lots["id"]
    plots["bottom"], plots["height"] = ground.height(*centre.T) + KERB_HEIGHT, LOOKS[lots["zone"], 1]
    plots["ceiling"], plots["drawn_until"] = np.inf, drawn_until
    return plots
