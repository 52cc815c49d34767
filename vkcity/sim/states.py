"""The records that `World.agent_states` gives."""

import numpy as np

from vkcity.arrays import Floats, Mask, Records
from vkcity.model.materials import Category, Label
from vkcity.model.plane import Points
from vkcity.model.skeletons import FIGURE_BOX, STANDING_BOX
from vkcity.world.props.cars import BodyStyle

AGENT_STATE = np.dtype([
    ("instance", "u4"),  # As in `Frame.instance`.
    ("category", "u2"),
    ("position", "f8", 3),  # The middle of its underside.
    ("yaw", "f8"),  # Degrees about +Y, anticlockwise from above. At 0 it faces +X.
    ("velocity", "f8", 3),
    ("size", "f8", 3),  # Its length, height and width.
    ("visiting", "?"),  # Whether it is a pedestrian in a building, who is listed just inside the door.
])  # fmt: skip


def states_of(
    instances: Records, positions: Floats, headings: Points, shown: Mask, velocities: Floats
) -> Records:
    states, labels = np.zeros(len(instances), AGENT_STATE), instances["label"]
    is_van = (labels == Label.CAR) & (instances["mesh"] == BodyStyle.VAN)
    states["instance"], states["category"] = instances["id"], np.where(is_van, Category.VAN, labels)
    states["position"], states["yaw"], states["velocity"] = (
        positions,
        -np.angle(headings, deg=True),
        velocities,
    )
    states["size"], states["visiting"] = instances["size"], ~shown
    states["size"][labels == Label.PERSON] *= np.divide(STANDING_BOX, FIGURE_BOX)
    return states
