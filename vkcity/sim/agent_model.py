"""One kind of agent's meshes, and how its instances must change to suit a user's model."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from vkcity.arrays import Records
from vkcity.model.instances import Level
from vkcity.model.skeletons import FIGURE_BOX
from vkcity.scene.camera import Point
from vkcity.sim.figures import SCALES


@dataclass(frozen=True, eq=False)
class AgentModel:
    """People are planned as the built-in figures, whatever draws them. The defaults change nothing."""

    levels: list[Level]
    stretch: Point = (1.0, 1.0, 1.0)  # From FIGURE_BOX to the box that holds every pose of the model.
    # Plans count phases in strides of STRIDE. A model's own cycle goes this many times as fast, over the
    # height of its instance's box in metres. With 0 it goes as planned.
    cadence: float = 0.0

    @cached_property
    def spill(self) -> float:
        """The most metres by which a stretched box reaches past the one that was planned."""
        return float(np.linalg.norm(np.maximum(np.subtract(self.stretch, 1), 0) * FIGURE_BOX) * SCALES[1])

    @cached_property
    def distinct_levels(self) -> list[Level]:
        """The levels without repeats: a user's model is the same mesh in every variant."""
        if len(np.unique(self.levels[0].meshes.table)) > 1:
            return self.levels
        return [Level(meshes.take(slice(1)), until) for meshes, until in self.levels]

    def stretched(self, instances: Records) -> Records:
        instances = instances.copy()
        instances["size"] = np.multiply(instances["size"], self.stretch)
        return instances
