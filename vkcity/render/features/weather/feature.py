"""The roofs that keep rain and snow off, the grey sky that they fall from, and what they settle on."""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from vkcity.gpu.descriptors import Bindings
from vkcity.gpu.drawing import Target
from vkcity.gpu.graph import FrameGraph
from vkcity.gpu.pipelines import Raster
from vkcity.gpu.resources import Image, Sampled
from vkcity.model.instances import Layer
from vkcity.render.context import FrameConstants, FrameContext
from vkcity.render.culling import cull, make_views
from vkcity.render.daylight import daylight
from vkcity.render.dirty_regions import DirtyRegions
from vkcity.render.drawing import draws
from vkcity.render.features.overhead.feature import DOWN_BASIS, EVERY_LAYER
from vkcity.render.features.particles.layouts import SHELTER_RADIUS, SHELTER_REACH
from vkcity.render.features.shading.feature import WITH_FRAME
from vkcity.render.features.sun_shadows.feature import CASCADE_LAYERS, CASTERS
from vkcity.render.page import Page
from vkcity.render.views import orthographic, view_record
from vkcity.scene.particles import Weather

SHELTER_SIZE = (768, 768)
CELL = 16.0  # Metres. A whole number of texels, so that nothing shifts when the map moves.
DOWNWARD = orthographic(DOWN_BASIS, SHELTER_RADIUS, SHELTER_REACH, SHELTER_REACH)
ROOFS = Layer.CASTER | CASCADE_LAYERS[0]  # Terrain casts by cascade, and is finest in the first.

LUMINANCE = np.array([0.2126, 0.7152, 0.0722])
CLOUD_GREY = {"rain": np.array([0.80, 0.89, 1.03]), "snow": np.array([1.10, 1.17, 1.32])}
# Under full cloud each light is a grey, this many times as bright as the clear sky's own light.
GREYS = {
    "key_light": 0.25, "skylight": 1.45, "bounce": 0.7, "zenith": 0.8, "horizon": 1.15, "glow": 1.3,
    "cloud_lit": 1.25, "cloud_shade": 0.7,
}  # fmt: skip
FULL_CLOUD_AT = 0.6  # The strength from which the sky is all cloud.
FIRST_CLOUD = 0.4
GLOOM_LAMPS = 0.1  # Some lights come on by day.


def open_air(graph: FrameGraph) -> Bindings:
    """Stands in for the shelter map where nothing falls."""
    return {"shelter": Sampled(graph.image((1, 1), "D32_SFLOAT"), "compare"), "Shelter": graph.buffer(0)}


@lru_cache(maxsize=8)
def overcast(hour: float, weather: Weather) -> NDArray[np.void]:
    """The hour's DAYLIGHT under this weather's clouds."""
    light, cloud = daylight(hour).copy(), np.interp(weather.strength, (0, FULL_CLOUD_AT), (FIRST_CLOUD, 1))
    grey = CLOUD_GREY[weather.kind] * (light["skylight"] @ LUMINANCE)
    for name, share in GREYS.items():
        light[name] = light[name] * (1 - cloud) + grey * share * cloud
    light["lamps"] = np.maximum(light["lamps"], GLOOM_LAMPS * cloud)
    light["stars"] = light["stars"] * (1 - cloud)
    light["overcast"], light["wet"] = cloud, cloud * (weather.kind == "rain")
    return light


class Precipitation:
    """Keeps a map of the highest instance over each point near the eye, until the eye leaves its cell."""

    def __init__(
        self,
        graph: FrameGraph,
        pages: list[Page],
        context: FrameConstants,
        weather: Weather,
        dirty: DirtyRegions,
    ) -> None:
        self._dirty = dirty
        self._graph, self._context, self._weather = graph, context, weather
        self._centre: list[float] | None = None
        self._stale = True
        self._offset = np.zeros(3, np.float32)
        heights = graph.image(SHELTER_SIZE, "D32_SFLOAT")
        with graph.section("shelter map", lambda: self._stale):
            self._views = make_views(graph)
            graph.render(draws(cull(graph, pages, self._views), CASTERS), depth=Target(heights, clear=True))
        self.bindings: Bindings = {
            "shelter": Sampled(heights, "compare"),
            "Shelter": graph.values(self._offset),
        }

    def settle(self, reads: Bindings, picture: Image) -> None:
        """Wet or whiten what is under the open sky, and veil the distance."""
        with self._graph.section("weather"):
            self._graph.fullscreen(
                "weather/settle",
                reads={**reads, **self.bindings},
                target=picture,
                constants={"HIGH_QUALITY": False, "SNOW": self._weather.kind == "snow"},
                push=np.array([self._weather.strength], np.float32),
                raster=Raster(blend="premultiplied"),
                vertex=WITH_FRAME,
            )

    def update(self, context: FrameContext) -> None:
        self._context.record["daylight"] = overcast(context.hour, self._weather)
        centre = [round(place / CELL) * CELL for place in context.camera.eye]
        self._stale, self._centre = centre != self._centre, centre
        self._stale |= self._dirty.touch(EVERY_LAYER, DOWN_BASIS, DOWN_BASIS @ centre, SHELTER_REACH)
        self._offset[:] = np.subtract(context.camera.eye, centre)
        if self._stale:
            self._views.records[0] = view_record(DOWNWARD, centre, ROOFS, SHELTER_SIZE)
