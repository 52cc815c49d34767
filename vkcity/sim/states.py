"""The records that `World.agent_states` gives."""

import numpy as np

from vkcity.arrays import Floats, Records
from vkcity.model.materials import Category, Label
from vkcity.model.skeletons import FIGURE_BOX, STANDING_BOX
from vkcity.sim.timetables import AgentPlaces
from vkcity.world.props.cars import BodyStyle

AGENT_STATE = np.dtype([
    ("instance", "u4"),  # As in `Frame.instance`.
    ("category", "u2"),
    ("position", "f8", 3),  # The middle of its underside.
    ("yaw", "f8"),  # Degrees about +Y, anticlockwise from above. At 0 it faces +X.
    ("velocity", "f8", 3),
    ("size", "f8", 3),  # Its length, height and width.
    ("visiting", "?"),  # Whether it is a pedestrian in a building, who is listed just inside the door.
    ("pitch", "f8"),  # Degrees by which its front is raised.
])  # fmt: skip


def states_of(instances: Records, places: AgentPlaces, velocities: Floats) -> Records:
    states, labels = np.zeros(len(instances), AGENT_STATE), instances["label"]
    is_van = (labels == Label.CAR) & (instances["mesh"] == BodyStyle.VAN)
    states["instance"], states["category"] = instances["id"], np.where(is_van, Category.VAN, labels)
    states["position"], states["velocity"] = places.positions, velocities
    states["yaw"], states["pitch"] = (
        -np.angle(places.headings, deg=True),
        np.degrees(np.arctan(places.grades)),
    )
    states["size"], states["visiting"] = instances["size"], ~places.is_shown
    states["size"][labels == Label.PERSON] *= np.divide(STANDING_BOX, FIGURE_BOX)
    return states
