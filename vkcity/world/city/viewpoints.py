"""Views of a city, in heights above the ground. Its main avenue runs north along x = 0."""

import numpy as np

from vkcity.arrays import Floats
from vkcity.model.plane import lift
from vkcity.world.city.lattice import NORTH_BANK, SPACING, VALLEY_WIDTH
from vkcity.world.city.plan import Plan
from vkcity.world.roads.network import RoadNetwork

EYE_HEIGHT = 2.9  # Over the tallest car.
STREET_BACK = 0.5  # How far south of the middle the street view stands, in radii of downtown.
STREET_RUN = 48.0  # From the eye to the next junction, where the block is long enough.
STREET_INSET = 4.0
STREET_GAZE = (-6.0, 17.0, -100.0)
AERIAL_NEAREST = 620.0  # So that a small town's bridge is in the picture.
AERIAL_BANK = 0.35 * VALLEY_WIDTH  # South of the river's middle, where no building can block the view.
AERIAL_CLIMB = 0.19  # Below the tallest towers, so that they stand against the sky.
AERIAL_AIM = 0.64  # The height of the target, in heights of the eye.
AERIAL_FOCUS = 0.6 * NORTH_BANK  # The z of the target, between downtown and the bridge.


def street_view(plan: Plan, roads: RoadNetwork) -> Floats:
    """An eye over the centre line, preferably on a long block, and a target to the north, in downtown."""
    on_main = (np.abs(roads.ends.real) < 1).all(axis=1) & ~roads.edges["bridge"]
    far, near = roads.mouths[on_main].imag.T
    spots = np.minimum(near - STREET_INSET, far + STREET_RUN)
    wanted = min(STREET_BACK * plan.rings.downtown + STREET_RUN, NORTH_BANK - STREET_RUN)
    eye = np.array([0.0, EYE_HEIGHT, spots[(np.abs(spots - wanted) - 2 * (spots - far)).argmin()]])
    return np.array([eye, eye + STREET_GAZE])


def aerial_view(plan: Plan) -> Floats:
    """An eye and a target: west along the river, past the main bridge and the skyline to the sunset."""
    x = max(float(plan.rings.downtown), AERIAL_NEAREST)
    z, height = plan.lattice.river(x / SPACING).item() + AERIAL_BANK, AERIAL_CLIMB * x
    return np.array([(x, height, z), (0.0, AERIAL_AIM * height, AERIAL_FOCUS)])


def tour_route(plan: Plan, roads: RoadNetwork) -> Floats:
    """The main avenue's junctions, from the far end of its bridge north through downtown."""
    x, z = roads.nodes["position"].T
    z = np.sort(z[np.abs(x) < 1])[::-1]
    z = z[z < NORTH_BANK + VALLEY_WIDTH + 1]
    return lift(1j * z[: np.searchsorted(-z, plan.rings.mid_rise) + 1], 0)
