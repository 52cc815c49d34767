"""Rain wets and snow whitens what lies under the open sky, and both veil the distance."""

import numpy as np

from vkcity.gpu.pipelines import Raster
from vkcity.render.feature import FrameSetup
from vkcity.render.features.shading.effect import Effect, ShadedPicture
from vkcity.render.frame_constants import WITH_FRAME
from vkcity.world.world import World


class Precipitation(Effect):
    @staticmethod
    def is_wanted(world: World) -> bool:
        return world.scene.weather.kind != "clear"

    def add_passes(self, setup: FrameSetup, picture: ShadedPicture) -> None:
        weather = self.world.scene.weather
        with setup.graph.section("weather"):
            setup.graph.fullscreen(
                "weather/settle",
                reads=picture.bindings,
                target=picture.hdr,
                constants={"HIGH_QUALITY": False, "SNOW": weather.kind == "snow", **picture.constants},
                push=np.array([weather.strength], np.float32),
                raster=Raster(blend="premultiplied"),
                vertex=WITH_FRAME,
            )
