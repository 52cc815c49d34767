"""The levels of detail of a user's model as a person."""

from dataclasses import replace

import numpy as np

from vkcity.errors import InputError
from vkcity.model.imported import ImportedModel
from vkcity.model.instances import Level
from vkcity.model.rigging import Skinner
from vkcity.model.simplifying import level_at
from vkcity.model.skeletons import FIGURE_BOX, FIGURE_HEIGHT, STRIDE
from vkcity.sim.agent_model import AgentModel
from vkcity.sim.figures import BUILDS, UNTIL
from vkcity.sim.people.posing import pose_figure

# A model may have far more triangles than the built-in figure, so it has one more level, and thins sooner.
# Floors draw the second level from TRIM_DISTANCE, so it must not start after that.
LEVEL_ENDS = (8.0, 25.0, 75.0, UNTIL[-1])
LARGEST_BOX = 20.0  # Metres. A model that needs more lies flat, or flies apart.


def person_model(model: ImportedModel, name: str) -> AgentModel:
    """It is as tall as each person when it stands, and its box is as large as its poses need."""
    try:
        with np.errstate(all="raise", under="ignore"):
            figure = pose_figure(model.asset)
    except FloatingPointError:
        raise InputError(f"{name} cannot be a person: it has no height.") from None
    low, high = figure.mesh.swept_box()
    size = np.maximum(-low, high) * (2, 1, 2)
    if size.max() > LARGEST_BOX:
        raise InputError(
            f"{name} cannot be a person: at {FIGURE_HEIGHT} m tall it would reach over {size.max():,.1f} m, "
            f"and the limit is {LARGEST_BOX:g} m. Model it standing, with +Y up."
        )
    skinner = Skinner(figure.mesh, size, np.zeros(3))
    forms = (model.chain[level_at(model.chain, start, figure.scale)] for start in (0, *LEVEL_ENDS[:-1]))
    meshes = (replace(each, table=np.tile(each.table, len(BUILDS))) for each in map(skinner.meshes, forms))
    x, y, z = (size / FIGURE_BOX).tolist()
    return AgentModel(
        list(map(Level, meshes, LEVEL_ENDS)), (x, y, z), float(STRIDE / figure.stride * size[1])
    )
