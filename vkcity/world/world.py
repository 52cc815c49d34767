"""A scene's world: what stands in it, what moves in it, and the user's queries and edits."""

import math
from collections.abc import Mapping
from numbers import Integral, Real
from os import PathLike
from types import MappingProxyType
from typing import Any

import numpy as np
from msgspec.structs import replace
from numpy.typing import ArrayLike, NDArray

from vkcity.arrays import Floats
from vkcity.errors import InputError
from vkcity.model.hits import Hit, Hits
from vkcity.query import probes
from vkcity.scene.camera import Camera
from vkcity.scene.settings import Scene, SkySettings
from vkcity.sim.balls import Ball
from vkcity.sim.simulation import Simulation
from vkcity.world.interiors.cache import LARGEST_ID, Interiors
from vkcity.world.lighting.switches import flip
from vkcity.world.sources.choice import source_type
from vkcity.world.sources.city import CitySource
from vkcity.world.sources.source import WorldSource


class World:
    """`source` is what stands still, and `simulation` what moves. Only moving cars need a GPU."""

    def __init__(self, scene: Scene, source: WorldSource | None = None) -> None:
        if not isinstance(scene, Scene):
            raise InputError(f"World takes a scene from vkcity.load_scene, not {scene!r}.")
        self.scene, self.source = scene, source or source_type(scene)(scene)
        self.seed, self.credit, self.streets = self.source.seed, self.source.credit, self.source.roads
        self.interiors, self.landmark = self.source.interiors, self.source.landmark
        self.legend = self.source.legend
        self.objects = self.source.objects
        self.objects.set_named(scene.objects)
        self.simulation = Simulation(self.source)
        self.view_names = self.source.view_names(scene)
        self.default_view = self.view_names[0]
        self.sky = scene.sky  # A renderer sets it to that of its own scene.

    def summary(self) -> dict[str, Any]:
        """What `vkcity info` prints, without the counts of agents."""
        credit = {"credit": self.credit} if self.credit else {}
        place = self.source.georeference.as_json() if self.source.georeference else {}
        objects = {"objects": len(self.objects)} if self.objects else {}
        return self.source.summary() | objects | place | {"views": self.view_names} | credit

    def from_lonlat(self, lon: ArrayLike, lat: ArrayLike) -> tuple[Any, Any]:
        """x and z in metres, for two numbers or arrays of WGS 84 degrees."""
        return self.source.on_earth().from_lonlat(lon, lat)

    def to_lonlat(self, x: ArrayLike, z: ArrayLike) -> tuple[Any, Any]:
        """Longitude and latitude in degrees, for two numbers or arrays of metres."""
        return self.source.on_earth().to_lonlat(x, z)

    def feature(self, instance: int) -> dict[str, Any] | None:
        """The `id` and `properties` of an object, or of the map's building that an instance is part of."""
        if not isinstance(instance, Integral) or not 0 <= instance <= LARGEST_ID:
            raise InputError(f"Give an id from frame.instance or from a ray's hit, not {instance!r}.")
        return self.objects.feature(int(instance)) or self.source.feature(int(instance))

    def view(self, name: str | None = None) -> Camera:
        return self.source.view(name)

    def tour(self, seconds: float) -> Camera:
        """The camera of a flight that repeats every `tour_seconds`."""
        return self.source.tour(seconds)

    @property
    def tour_seconds(self) -> float:
        return self.source.tour_seconds

    def sun_direction(self, hour: float | None = None) -> Floats:
        """The unit vector towards the sun, even if it has set, at an hour: by default that of `sky`."""
        return self.source.sun_direction(self._sky_at(hour), self.simulation.time)

    def _sky_at(self, hour: float | None) -> SkySettings:
        if hour is not None and not (isinstance(hour, Real) and 0 <= hour <= 24):
            raise InputError(f"The hour must be a number from 0 to 24, not {hour!r}.")
        return self.sky if hour is None else replace(self.sky, hour=float(hour))

    def seek(self, time: float) -> None:
        """Let queries and walkers meet what moves as it is at a time, in seconds. Rendering does this."""
        self.simulation.seek(time)

    def agent_states(
        self, kind: str, time: float | None = None, near: ArrayLike | None = None, radius: float = 200.0
    ) -> NDArray[np.void]:
        """An AGENT_STATE for each "car", "person" or "helicopter", by default at the last `seek`'s time.

        With `near`, only those within `radius` metres of it. A tiled city lists its outer agents only then.
        """
        return self.simulation.states(kind, time, near, radius)

    def ground_height(self, x: ArrayLike, z: ArrayLike) -> float | NDArray[np.float64]:
        """The y of a city's terrain, under any building or bridge. Takes two numbers, or arrays."""
        if not isinstance(self.source, CitySource):
            raise InputError("Only a city has one ground height. On terrain or a planet, use raycast.")
        heights = self.source.ground.height(*probes.places(x, z))
        return heights if heights.ndim else float(heights)

    def raycast(
        self, origin: ArrayLike, direction: ArrayLike, reach: float = math.inf, *, glass: bool = False
    ) -> Hit | None:
        """What a camera at the origin would see that way. With `glass`, near panes stop the ray too."""
        return self.source.searcher.raycast(origin, direction, reach, glass, self.simulation.colliders())

    def raycast_many(
        self, origins: ArrayLike, directions: ArrayLike, reach: float = math.inf, *, glass: bool = False
    ) -> Hits:
        """The same for N x 3 origins and directions. Either may be one for all rays."""
        colliders = self.simulation.colliders()
        return self.source.searcher.raycast_many(origins, directions, reach, glass, colliders)

    def overlap(self, centre: ArrayLike, radius: float, *, glass: bool = False) -> list[Hit]:
        """The nearest point of each instance whose surface a sphere touches, nearest first."""
        return self.source.searcher.overlap(centre, radius, glass, self.simulation.colliders())

    @property
    def edits(self) -> int:
        """How many times the user has changed the world."""
        return self.irreversible_edits + self.objects.edits

    @property
    def irreversible_edits(self) -> int:
        """How many edits earlier frames cannot be drawn again after: all but those to objects."""
        return self.source.edits + self.simulation.edits

    @property
    def object_ids(self) -> Mapping[str, int]:
        """The ids of the scene's objects, by name."""
        return MappingProxyType(self.objects.ids)

    def add(self, model: str | PathLike[str], position: ArrayLike | None = None, **keys: Any) -> int:
        """Put a glTF model's origin at a point, and return its id. The keys are those of `[objects.NAME]`."""
        if self.scene.planets:
            raise InputError("Objects stand in a city or on terrain, and this scene has planets.")
        return self.objects.add({"model": model, "position": position, **keys})

    def move(self, id: int, position: ArrayLike | None = None, **keys: Any) -> None:
        """Change an object's position, or any key of `add`. Those that are not given stay as they are."""
        self.objects.move(id, keys if position is None else {"position": position, **keys})

    def remove(self, id: int) -> None:
        """Take an object away. No later one gets its id."""
        self.objects.remove(id)

    def open(self, instance: int) -> None:
        """Open the door, drawer, cupboard or box that has this id in `Frame.instance`."""
        self._rooms().set_open(instance, True)

    def close(self, instance: int) -> None:
        self._rooms().set_open(instance, False)

    def is_open(self, instance: int) -> bool:
        return self._rooms().is_open(instance)

    def switch(self, point: ArrayLike, on: bool | None = None, hour: float | None = None) -> bool:
        """Turn the lights of the room at a point on or off, or toggle them. Returns whether they are on.

        Rooms are lit differently by day and by night, so toggling depends on `hour`: by default `sky`'s.
        """
        at = probes.numbers(point)
        if at.shape != (3,) or not np.isfinite(at).all() or not (room := self._rooms().room_at(at)):
            raise InputError(f"There is no room at {point!r}. Give a point (x, y, z) inside one.")
        return flip(self._rooms(), room, on, self.source.time_of_day(self._sky_at(hour)).is_night)

    def press(self, instance: int, time: float | None = None) -> None:
        """Press the lift's button that has this id, at a time: by default that of the last `seek`."""
        if not self.simulation.life:
            raise InputError("No lift runs here: the scene has no interiors.")
        self.simulation.life.press(instance, time)

    def throw(self, origin: ArrayLike, velocity: ArrayLike, time: float = 0.0) -> int:
        """Throw a ball at a time, and return its id. Past MOST_BALLS, the oldest goes."""
        ball = Ball(self.source, self.irreversible_edits + 1, origin, velocity, time)
        self.simulation.add_ball(ball)
        return ball.id

    def dig(self, centre: ArrayLike, radius: float) -> None:
        """Carve a sphere out of the terrain."""
        self.source.sculpt(centre, radius, "subtract")

    def fill(self, centre: ArrayLike, radius: float) -> None:
        """Add a sphere to the terrain's first surface."""
        self.source.sculpt(centre, radius, "union")

    def _rooms(self) -> Interiors:
        if not self.interiors:
            raise InputError("Nothing in this scene opens: it has no interiors.")
        return self.interiors
