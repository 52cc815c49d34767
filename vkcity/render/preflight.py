"""Finds, with no GPU, the faults in a scene that otherwise show only when its first frame is drawn."""

from typing import TYPE_CHECKING, cast

import numpy as np

from vkcity.render.features.particles.sheets import load_sheet
from vkcity.sim import models
from vkcity.sim.outdoors import outdoors_of
from vkcity.world.sources.city import INDOOR_VIEWS
from vkcity.world.tiles.tile import eye_cell
from vkcity.world.world import World, is_tiled

if TYPE_CHECKING:
    from vkcity.world.sources.tiled import TiledWorld


def check_drawable(world: World) -> None:
    """Raises the InputError that a `Renderer` would, for the default view.

    It cannot prefetch terrain whose mesh outgrows its buffer, since only the GPU meshes it.
    """
    scene, outdoors, one_id = world.scene, outdoors_of(world), np.ones(1, np.uint32)
    if scene.traffic.car_model and (outdoors.network or is_tiled(scene)):
        models.driven_cars(one_id, scene.traffic.car_model)
    if scene.traffic.person_model and (outdoors.walkers or world.interiors):
        models.people(one_id, scene.traffic.person_model)
    if world.particles:
        load_sheet(list(dict.fromkeys(sources.effect.atlas for sources in world.particles)))
    if world.default_view in (*scene.views, *INDOOR_VIEWS):  # The others are slow to find, and always found.
        eye = world.view().eye
        if is_tiled(scene):
            cast("TiledWorld", world).tiling.shown_from(eye_cell(eye))
