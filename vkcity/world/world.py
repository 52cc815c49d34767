"""What a scene's world holds, and where to look at it from. None of it needs a GPU."""

import difflib
import math
import numbers
from collections import deque
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import chain
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np
from numpy.typing import ArrayLike, NDArray

from vkcity.errors import InputError
from vkcity.model.instances import Batch
from vkcity.scene.camera import MAX_COORDINATE, Camera, Point
from vkcity.scene.keyframes import CameraPath
from vkcity.scene.keys import match_choice
from vkcity.scene.settings import Scene
from vkcity.util.hashing import derive

if TYPE_CHECKING:
    from vkcity.query import Collider, Hit, Hits
    from vkcity.query.searcher import Searcher
    from vkcity.sim.balls import Ball
    from vkcity.world.buildings.chunks import BuildingChunk
    from vkcity.world.interiors.cache import Interiors, Living
    from vkcity.world.particles.sources import Sources
    from vkcity.world.roads.network import RoadNetwork
    from vkcity.world.terrain.field import Field
    from vkcity.world.terrain.hills import Hills

MOST_BALLS = 8
MOST_MADE_WHOLE = 30_000  # Buildings. A larger generated city is made by tile, round the camera.


def is_tiled(scene: Scene) -> bool:
    is_large = scene.city.endless or scene.city.buildings > MOST_MADE_WHOLE
    return is_large and scene.city.is_generated and not scene.planets and not scene.terrain


def kind_of(scene: Scene) -> type["World"]:
    """The class of a scene's world. Each is imported here, so that a scene pays only for its own kind."""
    if scene.planets:
        from vkcity.world.sources.planets import PlanetWorld

        return PlanetWorld
    if scene.terrain:
        from vkcity.world.sources.terrain import TerrainWorld

        return TerrainWorld
    if is_tiled(scene):
        from vkcity.world.sources.tiled import TiledWorld

        return TiledWorld
    from vkcity.world.sources.city import CityWorld

    return CityWorld


class Passing(Protocol):
    """What moves out of doors."""

    def searcher(self, time: float) -> "Searcher": ...

    def cars(self, time: float, point: Point, radius: float) -> NDArray[Any]:
        """INSTANCEs, among them all the moving cars within the radius."""


class World:
    """What every kind of world has. As with `Path`, calling `World` makes the right kind."""

    farthest: float = MAX_COORDINATE  # Metres along any axis, at which a camera can be.
    credit: str | None = None  # Whose data the world is made from.
    map_summary: dict[str, Any] | None = None  # What was read from a map, and what was left out.
    interiors: "Interiors | None" = None
    chunk: "BuildingChunk | None" = None  # The buildings that are made at the start.
    streets: "RoadNetwork | None" = None
    field: "Field | None" = None  # Terrain, which is meshed around the camera.
    hills: "Hills | None" = None

    def __new__(cls, scene: Scene) -> "World":
        return super().__new__(kind_of(scene) if cls is World else cls)

    def __init__(self, scene: Scene) -> None:
        self.scene = scene
        self.seed = fold_seed(scene.seed)
        self.balls: deque[Ball] = deque(maxlen=MOST_BALLS)
        self.time = 0.0  # At which queries meet what moves.
        self.traffic: list[Passing] = []  # Each open renderer's. Queries meet the last.
        self._throws = 0
        self._views = dict(scene.views)
        self._path = CameraPath(scene.keyframes) if scene.keyframes else None
        self._ready: deque[list[Batch]] = deque()

    def prepare(self) -> None:
        """Do the slow work now, so that another thread has only to upload it."""
        self.tour(0.0)
        self._ready = deque(self._make_tiles())

    def tiles(self) -> Iterator[list[Batch]]:
        """All the static geometry, a part at a time. Prepared parts are let go as they are taken."""
        if not self._ready:
            yield from self._make_tiles()
        while self._ready:
            yield self._ready.popleft()

    @cached_property
    def particles(self) -> "Sequence[Sources]":
        """All that emits particles."""
        return self._particle_sources()

    def _particle_sources(self) -> "list[Sources]":
        if not self.scene.emitters and self.scene.weather.kind == "clear":
            return []
        from vkcity.world.particles.sources import scene_sources

        return scene_sources(self)

    def raycast(
        self, origin: ArrayLike, direction: ArrayLike, reach: float = math.inf, *, glass: bool = False
    ) -> "Hit | None":
        """What a camera at the origin would see that way. With `glass`, near panes stop the ray too."""
        return self.searcher.raycast(origin, direction, reach, glass, self._passing())

    def raycast_many(
        self, origins: ArrayLike, directions: ArrayLike, reach: float = math.inf, *, glass: bool = False
    ) -> "Hits":
        """The same for N x 3 origins and directions. Either may be one for all rays."""
        return self.searcher.raycast_many(origins, directions, reach, glass, self._passing())

    def overlap(self, centre: ArrayLike, radius: float, *, glass: bool = False) -> "list[Hit]":
        """The nearest point of each instance whose surface a sphere touches, nearest first."""
        return self.searcher.overlap(centre, radius, glass, self._passing())

    def is_underground(self, point: Point, time: float) -> bool:
        """Whether a point is in the earth. A cave, a basement and the air over a river are not."""
        return bool(self.field and self.field.values(np.array([[point]]))[0, 0] > 0)

    def seek(self, time: float) -> None:
        """Let queries and walkers meet what moves as it is at a time. Rendering does this."""
        if not isinstance(time, numbers.Real) or not math.isfinite(time):
            raise InputError(f"The time must be a number of seconds, not {time!r}.")
        self.time = float(time)
        if life := self.life:
            life.time = self.time

    def _passing(self) -> "Searcher | None":
        return self.traffic[-1].searcher(self.time) if self.traffic else None

    @cached_property
    def searcher(self) -> "Searcher":
        """The index of the queries. It is slow to import and to build, so the first query does both."""
        from vkcity.query.searcher import Searcher

        hills = [[self.hills.batch()]] if self.hills else []
        return Searcher(chain(self._make_tiles(), hills), self.interiors, self._colliders(), self.chunk)

    def _colliders(self) -> "Sequence[Collider]":
        """Surfaces that the queries meet besides those of the tiles and the interiors."""
        return ()

    @property
    def edits(self) -> int:
        """How many times the user has changed the world."""
        life = self.life
        return self._throws + (self.interiors.edits if self.interiors else 0) + (life.presses if life else 0)

    @property
    def life(self) -> "Living | None":
        """The people and lifts indoors. A renderer brings them, and so does `Life.of(world)`."""
        return self.interiors.life if self.interiors else None

    def press(self, instance: int, time: float | None = None) -> None:
        """Press the lift's button that has this id, at a time: by default the last one rendered."""
        if not self.life:
            raise InputError("No lift runs here. Lifts need interiors, and a Renderer or Life.of(world).")
        self.life.press(instance, time)

    def open(self, instance: int) -> None:
        """Open the door, drawer, cupboard or box that has this id in `Frame.instance`."""
        self._edited().set_open(instance, True)

    def close(self, instance: int) -> None:
        self._edited().set_open(instance, False)

    def dig(self, centre: ArrayLike, radius: float) -> None:
        """Carve a sphere out of the terrain."""
        raise InputError("Nothing in this scene can be dug or filled: it has no terrain.")

    def fill(self, centre: ArrayLike, radius: float) -> None:
        """Add a sphere to the terrain's first surface."""
        World.dig(self, centre, radius)

    def is_open(self, instance: int) -> bool:
        return self._edited().is_open(instance)

    def switch(self, point: ArrayLike, on: bool | None = None, hour: float | None = None) -> bool:
        """Turn the lights of the room at a point on, off, or over. Returns whether they are now on.

        Rooms are lit differently by day and by night, so turning them over takes an hour: else the scene's.
        """
        from vkcity.world.lighting.switches import flip

        return flip(self._edited(), point, on, self.scene.sky.hour if hour is None else hour)

    def throw(self, origin: ArrayLike, velocity: ArrayLike, time: float = 0.0) -> int:
        """Throw a ball at a time, and return its id. Past MOST_BALLS, the oldest goes."""
        from vkcity.sim.balls import Ball

        self.balls.append(Ball(self, origin, velocity, time))
        self._throws += 1
        return self.balls[-1].id

    def _edited(self) -> "Interiors":
        if not self.interiors:
            raise InputError("Nothing in this scene opens: it has no interiors.")
        return self.interiors

    @property
    def view_names(self) -> list[str]:
        return view_names(self.scene)

    @property
    def default_view(self) -> str:
        return self.view_names[0]

    def view(self, name: str | None = None) -> Camera:
        name = check_view(self.scene, name)
        if name not in self._views:
            self._views[name] = self._find_view(name)
        return self._views[name]

    def tour(self, seconds: float) -> Camera:
        """The camera of a flight that repeats every `tour_seconds`: through the scene's keyframes, if any."""
        if not math.isfinite(seconds):
            raise InputError(f"The time must be a finite number of seconds, not {seconds}.")
        return self._path.camera(seconds) if self._path else self._tour_camera(seconds)

    @property
    def tour_seconds(self) -> float:
        return self._path.seconds if self._path else self._lap_seconds

    @property
    def _lap_seconds(self) -> float:
        raise NotImplementedError

    def summary(self) -> dict[str, Any]:
        """What `vkcity info` prints."""
        raise NotImplementedError

    @classmethod
    def found_views(cls, scene: Scene) -> list[str]:
        """The names of the views that this kind of world finds by itself."""
        raise NotImplementedError

    def _find_view(self, name: str) -> Camera:
        raise NotImplementedError

    def _tour_camera(self, seconds: float) -> Camera:
        raise NotImplementedError

    def _make_tiles(self) -> Iterator[list[Batch]]:
        return iter(())


def fold_seed(seed: int) -> int:
    """The hash takes 32 bits. Other seeds are hashed whole, so that they do not repeat the small ones."""
    return seed if 0 <= seed < 1 << 32 else int(derive("seed", hex(seed)))


def view_names(scene: Scene) -> list[str]:
    """The first is the default. A scene's own view replaces a found one of the same name."""
    return list(dict.fromkeys([*scene.views, *kind_of(scene).found_views(scene)]))


def check_view(scene: Scene, name: str | None) -> str:
    """The name as the scene spells it, or for None the default's. No world need be made for it."""
    names = view_names(scene)
    if name is None:
        return names[0]
    if (found := match_choice(name, names)) is None:
        close = difflib.get_close_matches(str(name).lower(), names, n=1)
        guess = f" Did you mean {close[0]}?" if close else ""
        raise InputError(f"There is no view {name!r}.{guess} The views are: {', '.join(names)}.")
    return found
