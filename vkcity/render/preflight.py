"""Finds, with no GPU, the faults in a scene that otherwise show only when its first frame is drawn."""

from vkcity.render.features.particles.sheets import load_sheet
from vkcity.world.sources.city import INDOOR_VIEWS
from vkcity.world.sources.tiled import TiledCity
from vkcity.world.world import World


def check_drawable(world: World) -> None:
    """Raises the InputError that a `Renderer` would, for the default view.

    It cannot foresee terrain whose mesh outgrows its buffer, since only the GPU meshes it.
    """
    scene, source, simulation = world.scene, world.source, world.simulation
    if scene.traffic.car_model and ("car" in simulation.groups or simulation.commuters):
        simulation.models.of("car")
    if scene.traffic.person_model and ("person" in simulation.groups or world.interiors):
        simulation.models.of("person")
    if source.emitters:
        load_sheet(list(dict.fromkeys(each.effect.atlas for each in source.emitters)))
    if world.default_view in (*scene.views, *INDOOR_VIEWS):  # The others are slow to find, and always found.
        eye = world.view().eye
        if isinstance(source, TiledCity):
            source.tiling.shown_from(source.tiling.eye_cell(eye))
