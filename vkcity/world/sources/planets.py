"""A system of planets."""

import math
from typing import Any, NoReturn

from vkcity.arrays import Floats
from vkcity.errors import InputError
from vkcity.scene.camera import Camera, Point
from vkcity.scene.settings import Scene, SkySettings
from vkcity.world.planets.descent import TOUR_SECONDS, Descent
from vkcity.world.planets.system import PlanetSystem
from vkcity.world.sources.source import WorldSource


class PlanetSource(WorldSource):
    def __init__(self, scene: Scene) -> None:
        super().__init__(scene)
        self.system = PlanetSystem(self.seed, scene.planets)
        self._descent = Descent(self.system)

    def prepare(self) -> None:
        super().prepare()
        self._descent.at(0.0)

    def _make_searcher(self) -> NoReturn:
        raise InputError("Planets have no rays, collisions or walking. Read distances from `Frame.depth`.")

    def sun_direction(self, sky: SkySettings, time: float) -> Floats:
        """From the first planet's centre."""
        sun = self.system.places(time, sky.hour).sun
        return sun / math.hypot(*sun)

    def is_underground(self, point: Point, time: float) -> bool:
        return self.system.standing(point, time, self.scene.sky.hour).altitude < 0

    @classmethod
    def _found_views(cls, scene: Scene) -> list[str]:
        return ["orbit", "surface"]

    def _find_view(self, name: str) -> Camera:
        return self._descent.at(float(name == "orbit"))

    def _tour_camera(self, seconds: float) -> Camera:
        return self._descent.tour(seconds)

    @property
    def _lap_seconds(self) -> float:
        return TOUR_SECONDS

    def summary(self) -> dict[str, Any]:
        bodies = self.system.bodies
        moons = sum(body.settings.around is not None for body in bodies)
        return {
            "planets": len(bodies) - moons,
            "moons": moons,
            "names": [body.name for body in bodies],
            "largest_radius_m": round(self.system.radii.max()),
        }
