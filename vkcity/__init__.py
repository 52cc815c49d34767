"""A GPU-driven procedural world renderer."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from vkcity.errors import DeviceError, Error, InputError

if TYPE_CHECKING:
    from vkcity.geometry.marching.mesher import marching_cubes
    from vkcity.geometry.planet import planet_mesh
    from vkcity.geometry.trimming import trim_frames, trim_sprite
    from vkcity.model.materials import Category, Label
    from vkcity.render.frame import Frame
    from vkcity.render.renderer import Renderer
    from vkcity.scene.camera import Camera
    from vkcity.scene.loading import load_scene
    from vkcity.scene.settings import Scene
    from vkcity.sensors.sun_hours.study import sun_hours
    from vkcity.world.world import World

__version__ = "0.6.0"
__all__ = [
    "Camera", "Category", "DeviceError", "Error", "Frame", "InputError", "Label", "Renderer", "Scene",
    "World", "load_scene", "marching_cubes", "planet_mesh", "sun_hours", "trim_frames", "trim_sprite",
]  # fmt: skip

# Imported on first use, so that `vkcity info` and `--help` pay nothing for the renderer.
_HOMES = {
    "Camera": "vkcity.scene.camera",
    "Category": "vkcity.model.materials",
    "Frame": "vkcity.render.frame",
    "Label": "vkcity.model.materials",
    "Renderer": "vkcity.render.renderer",
    "Scene": "vkcity.scene.settings",
    "World": "vkcity.world.world",
    "load_scene": "vkcity.scene.loading",
    "marching_cubes": "vkcity.geometry.marching.mesher",
    "planet_mesh": "vkcity.geometry.planet",
    "sun_hours": "vkcity.sensors.sun_hours.study",
    "trim_frames": "vkcity.geometry.trimming",
    "trim_sprite": "vkcity.geometry.trimming",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'vkcity' has no attribute {name!r}")
    globals()[name] = getattr(import_module(_HOMES[name]), name)
    return globals()[name]


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
