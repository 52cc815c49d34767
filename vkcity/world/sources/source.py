"""What every source of a world gives: geometry, emitters, an index for queries, views and a tour."""

import difflib
import math
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from vkcity.arrays import Floats, Records
from vkcity.errors import InputError
from vkcity.formats.legends import Legend
from vkcity.model.instances import Batch
from vkcity.model.material_table import MaterialTable
from vkcity.scene.camera import MAX_COORDINATE, Camera, Point
from vkcity.scene.keyframes import CameraPath
from vkcity.scene.keys import match_choice
from vkcity.scene.settings import Scene, SkySettings
from vkcity.scene.views import Place, ViewSettings
from vkcity.util.hashing import fold_seed
from vkcity.world.ground.ground import FLAT, Ground
from vkcity.world.ground.outskirts import PAINTED_TOWN, Outskirts
from vkcity.world.interiors.cache import Interiors
from vkcity.world.objects.objects import UserObjects
from vkcity.world.particles.emitters import Emitters, scene_emitters
from vkcity.world.roads.network import RoadNetwork
from vkcity.world.sun.path import SunPath, TimeOfDay, sun_path

if TYPE_CHECKING:
    from vkcity.formats.projection import Georeference
    from vkcity.query.locator import Locator
    from vkcity.query.searcher import Searcher

FARTHEST_PLACE = 500_000.0  # Metres from the origin. A view beyond has its longitude and latitude mixed up.
NOT_ON_EARTH = "the scene has no place on Earth. Open a map, or set city.origin to [longitude, latitude]"


class WorldSource:
    """The part of a world that stands still. It needs no GPU."""

    farthest: float = MAX_COORDINATE  # Metres along any axis at which a camera can be.
    credit: str | None = None  # Whose data it is made from.
    legend: Legend | None = None  # The key to `city.colour_by`.
    map_summary: dict[str, Any] | None = None  # What was read from a map, and what was left out.
    notice: str | None = None  # A doubt about the scene, which was logged as the world was built.
    ground: Ground = FLAT  # What a city stands on. Terrain and planets have surfaces of their own.
    painted_town = np.zeros(1, PAINTED_TOWN)  # For where `outskirts` is a town.
    level = 0.0  # The y of its low ground, from which haze and the overhead map count.
    is_uneven = False  # Whether its ground or its roads leave that level.
    interiors: Interiors | None = None
    roads: RoadNetwork | None = None
    landmark: int | None = None  # The number of the scene's landmark.

    def __init__(self, scene: Scene) -> None:
        self.scene, self.seed = scene, fold_seed(scene.seed)
        self.materials = MaterialTable()
        self.objects = UserObjects(self.materials, self._locate, self._own_ids)
        self.outskirts = Outskirts.SCRUB if scene.city.countryside is False else Outskirts.FIELDS
        self._views: dict[str, Camera | ViewSettings] = dict(scene.views)
        placed = [name for name, view in self._views.items() if isinstance(view, ViewSettings)]
        if placed and not (scene.city.footprints or scene.city.origin):
            raise InputError(f"views.{placed[0]} has a longitude and latitude, but {NOT_ON_EARTH}.")
        self._path = CameraPath(scene.keyframes) if scene.keyframes else None
        self._ready: deque[list[Batch]] = deque()

    def prepare(self) -> None:
        """Do the slow work now, so that another thread has only to upload it."""
        self.tour(0.0)
        self.objects.snapshot().batches()
        self._ready = deque(self._make_tiles())

    def start_tiles(self) -> None:
        """Begin any part of `tiles` that is made on other threads."""

    def tiles(self) -> Iterator[list[Batch]]:
        """All the static geometry, a part at a time. Prepared parts are released as they are taken."""
        if not self._ready:
            yield from self._make_tiles()
        while self._ready:
            yield self._ready.popleft()

    @cached_property
    def georeference(self) -> "Georeference | None":
        """Where it lies on Earth: None unless it is a map or has `city.origin`. pyproj is slow to import."""
        if not self.scene.city.origin:
            return None
        from vkcity.formats.projection import Georeference

        return Georeference(self.scene.city.origin)

    def on_earth(self) -> "Georeference":
        """The georeference, or an InputError that says how to get one."""
        if not self.georeference:
            raise InputError(f"Nothing has a longitude and latitude here: {NOT_ON_EARTH}.")
        return self.georeference

    @cached_property
    def emitters(self) -> Sequence[Emitters]:
        """Every particle emitter, except those that come with a tiled city's tiles."""
        return [*scene_emitters(self.scene, self.seed, self.view, self.ground), *self._own_emitters()]

    @cached_property
    def searcher(self) -> "Searcher":
        """The index for rays and spheres. It is slow to import and to build, so the first query does both."""
        from vkcity.query.object_searcher import ObjectSearcher

        searcher = self._make_searcher()
        searcher.objects = ObjectSearcher(self.objects, self.materials)
        return searcher

    @cached_property
    def locator(self) -> "Locator":
        """What finds the buildings that stand-ins replace. Its first use imports it, which is slow."""
        from vkcity.query.locator import Locator

        return Locator(self._plots_within)

    @property
    def edits(self) -> int:
        """How many times the user has changed it, other than its objects."""
        return self.interiors.edits if self.interiors else 0

    def sun_path(self, sky: SkySettings) -> SunPath:
        """The sun's path over this place, on the date and by the clocks of a scene's `sky`."""
        place = self.georeference
        return sun_path(sky, place.origin, place.timezone) if place else sun_path(sky, None, None)

    def time_of_day(self, sky: SkySettings) -> TimeOfDay:
        return self.sun_path(sky).at(sky.hour)

    def sun_direction(self, sky: SkySettings, time: float) -> Floats:
        return np.array(self.time_of_day(sky).sun)

    def sculpt(self, centre: ArrayLike, radius: float, op: Literal["union", "subtract"]) -> None:
        """Add a sphere to the terrain, or carve one out of it."""
        raise InputError("Nothing in this scene can be dug or filled: it has no terrain.")

    def feature(self, instance: int) -> dict[str, Any] | None:
        """The `id` and `properties` that a map gives the building with this instance id, or None."""
        return None

    def is_underground(self, point: Point, time: float) -> bool:
        """Whether a point is in the earth. A cave, a basement and the air over a river are not."""
        raise NotImplementedError

    def summary(self) -> dict[str, Any]:
        """The counts that `vkcity info` prints."""
        raise NotImplementedError

    @classmethod
    def view_names(cls, scene: Scene) -> list[str]:
        """The views' names, the default first. A scene's own view replaces a found one of its name."""
        return list(dict.fromkeys([*scene.views, *cls._found_views(scene)]))

    @classmethod
    def check_view(cls, scene: Scene, name: str | None) -> str:
        """The name as the scene spells it, or the default's for None. It needs no world to be made."""
        names = cls.view_names(scene)
        if name is None:
            return names[0]
        if (found := match_choice(name, names)) is None:
            close = difflib.get_close_matches(str(name).lower(), names, n=1)
            guess = f" Did you mean {close[0]}?" if close else ""
            raise InputError(f"There is no view {name!r}.{guess} The views are: {', '.join(names)}.")
        return found

    def view(self, name: str | None = None) -> Camera:
        name = self.check_view(self.scene, name)
        self._views[name] = camera = self.camera_of(self._views.get(name) or self._find_view(name))
        return camera

    def camera_of(self, view: Camera | ViewSettings) -> Camera:
        """A scene's view in this world's metres."""
        return view.camera(self._locate) if isinstance(view, ViewSettings) else view

    def _locate(self, place: Place) -> Point:
        """The point at a longitude, a latitude and a height in metres above the ground."""
        earth = self.on_earth()
        x, z = earth.from_lonlat(*place[:2])
        if (distance := math.hypot(x, z)) > FARTHEST_PLACE:
            raise InputError(
                f"The point {list(place)} is {distance / 1000:,.0f} km from the origin, "
                f"{list(earth.origin)}. The longitude comes first."
            )
        return x, float(self.ground.height(x, z)) + place[2], z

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

    @classmethod
    def _found_views(cls, scene: Scene) -> list[str]:
        """The names of the views that this kind of source finds by itself."""
        raise NotImplementedError

    def _find_view(self, name: str) -> Camera:
        raise NotImplementedError

    def _tour_camera(self, seconds: float) -> Camera:
        raise NotImplementedError

    def _make_tiles(self) -> Iterator[list[Batch]]:
        return iter(())

    def _own_ids(self) -> Iterable[int]:
        """The instance ids that it knows to be in use without making any geometry."""
        return ()

    def _own_emitters(self) -> Sequence[Emitters]:
        return ()

    def _plots_within(self, west: float, north: float, east: float, south: float) -> Records:
        """The PLOTs of the buildings that meet a rectangle. May include others."""
        raise NotImplementedError

    def _make_searcher(self) -> "Searcher":
        raise NotImplementedError
