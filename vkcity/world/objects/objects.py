"""A world's own objects: those of its scene, and the user's edits to them."""

import math
import operator
import threading
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from functools import cached_property
from typing import Any

import msgspec

from vkcity.errors import InputError
from vkcity.model.material_table import MaterialTable
from vkcity.model.skins import Skin
from vkcity.scene.camera import Point
from vkcity.scene.objects import ALTERNATIVES, ObjectSettings
from vkcity.scene.validation import to_object
from vkcity.scene.views import Place
from vkcity.util.hashing import derive
from vkcity.world.objects.categories import label_of
from vkcity.world.objects.groups import NO_OBJECTS, ObjectSnapshot, PlacedObject
from vkcity.world.objects.library import ModelLibrary, ModelVersion, Series

MOST_OBJECTS = 500_000


class UserObjects:
    """Any thread may edit them. An edit that is refused changes nothing."""

    def __init__(
        self, materials: MaterialTable, locate: Callable[[Place], Point], taken: Callable[[], Iterable[int]]
    ) -> None:
        """`locate` finds a longitude, latitude and height, and `taken` gives ids that no object may have."""
        self._models, self._locate, self._find_taken = ModelLibrary(materials), locate, taken
        self.edits = 0
        self.time = 0.0  # Queries and exports pose the animated objects for these seconds.
        self.ids: dict[str, int] = {}  # Of the scene's objects, by name.
        self._by_id: dict[int, PlacedObject] = {}
        self._added = 0  # How many objects there have ever been,
        self._unnamed = 0  # and how many of those came from `add`.
        self._snapshot = NO_OBJECTS
        # What the next snapshot will change.
        self._changes: defaultdict[Series, dict[int, PlacedObject | None]] = defaultdict(dict)
        self._lock = threading.Lock()

    def __len__(self) -> int:
        return len(self._by_id)

    def __contains__(self, instance: object) -> bool:
        return instance in self._by_id

    def skin_of(self, instance: int) -> Skin | None:
        """An animated object's skin. None for any other id."""
        one = self._by_id.get(instance)
        return one.series.levels[0].meshes.skin if one else None

    def snapshot(self) -> ObjectSnapshot:
        """The objects as they now are. It is the same snapshot until they change."""
        with self._lock:
            if self._changes:
                self._snapshot = self._snapshot.changed(self._changes)
                self._changes.clear()
            return self._snapshot

    def add(self, keys: dict[str, Any]) -> int:
        settings = to_object(keys)
        with self._lock:
            self._check_room(1)
            one = self._placed(settings, self._models.read(settings.model))
            self._unnamed += 1
            return self._enter(one, self._unnamed)

    def move(self, instance: int, keys: dict[str, Any]) -> None:
        """Keys that are not given stay, but `yaw` replaces `rotation`, and so on for all ALTERNATIVES."""
        with self._lock:
            old = self._find(instance)
            kept = msgspec.structs.asdict(old.settings)
            for pair in ALTERNATIVES:
                if any(keys.get(key) is not None for key in pair):
                    kept |= dict.fromkeys(pair)
            settings = to_object(kept | keys)
            file = self._models.read(settings.model) if "model" in keys else old.series.file
            self._update(old, self._placed(settings, file))

    def remove(self, instance: int) -> None:
        with self._lock:
            self._replace(self._find(instance), None)

    def set_named(self, objects: Mapping[str, ObjectSettings]) -> None:
        """Make the named objects those of a scene. A name keeps its id, whatever else the scene holds."""
        with self._lock:
            self._check_room(len(objects) - len(self.ids))
            placed = {}
            for name, settings in objects.items():
                try:
                    placed[name] = self._placed(settings, self._models.read(settings.model))
                except InputError as error:
                    raise InputError(f"In [objects.{name}]: {error}") from None
            for instance in [instance for name, instance in self.ids.items() if name not in objects]:
                self._replace(self._by_id[instance], None)
                self._taken.remove(instance)
            for name, one in placed.items():
                if name in self.ids:
                    self._update(self._by_id[self.ids[name]], one)
                else:
                    self._enter(one._replace(name=name), name)

    def feature(self, instance: int) -> dict[str, Any] | None:
        """An object's name or else its id as `id`, and its keys as `properties`. None for anything else."""
        if not (one := self._by_id.get(instance)):
            return None
        keys = msgspec.structs.asdict(one.settings) | {"model": one.series.file.path}
        properties = {key: value for key, value in keys.items() if value is not None}
        return {"id": instance if one.name is None else one.name, "properties": properties}

    @cached_property
    def _taken(self) -> set[int]:
        """The ids that no new object may have. That of a removed object stays here."""
        return {0, *self._find_taken()}

    def _check_room(self, more: int) -> None:
        if len(self) + more > MOST_OBJECTS:
            raise InputError(f"A world holds at most {MOST_OBJECTS:,} objects.")

    def _find(self, instance: int) -> PlacedObject:
        with suppress(TypeError, KeyError):
            return self._by_id[operator.index(instance)]
        raise InputError(
            f"No object has the id {instance!r}. Give one from world.add or world.object_ids, "
            "of an object that has not been removed."
        )

    def _enter(self, one: PlacedObject, key: str | int) -> int:
        """Give a new object an id, which is a hash of the key."""
        instance = int(derive("object", key))
        while instance in self._taken:
            instance = int(derive(instance, "again", key))
        self._taken.add(instance)
        self._replace(None, one._replace(id=instance, number=self._added))
        self._added += 1
        return instance

    def _update(self, old: PlacedObject, new: PlacedObject) -> None:
        if (new := new._replace(id=old.id, number=old.number, name=old.name)) != old:
            self._replace(old, new)

    def _replace(self, old: PlacedObject | None, new: PlacedObject | None) -> None:
        if old:
            self._changes[old.series][old.code] = None
            del self._by_id[old.id]
            if old.name is not None:
                del self.ids[old.name]
        if new:
            self._changes[new.series][new.code] = self._by_id[new.id] = new
            if new.name is not None:
                self.ids[new.name] = new.id
        self.edits += 1

    def _placed(self, settings: ObjectSettings, file: ModelVersion) -> PlacedObject:
        """An object that has no id, number or name yet."""
        scale = settings.scale if isinstance(settings.scale, tuple) else (settings.scale,) * 3
        position = settings.position or self._locate(settings.position_lonlat)  # type: ignore[arg-type]
        series, label = self._models.series_for(file, settings.animation, scale), label_of(settings.category)
        return PlacedObject(0, 0, None, settings, series, position, _rotation(settings), scale, label)


def _rotation(settings: ObjectSettings) -> tuple[float, ...]:
    """The unit quaternion of its `rotation` or its `yaw`."""
    if settings.rotation:
        length = math.hypot(*settings.rotation)
        return tuple(part / length for part in settings.rotation)
    half = math.radians(settings.yaw or 0) / 2
    return 0.0, math.sin(half), 0.0, math.cos(half)
