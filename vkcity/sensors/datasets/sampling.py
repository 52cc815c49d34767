"""Cameras at random places that are clear of every solid. Each is a function of its number."""

import math
from collections.abc import Callable
from typing import TYPE_CHECKING, cast

import numpy as np

from vkcity.arrays import Floats
from vkcity.errors import InputError
from vkcity.model.materials import Label
from vkcity.model.plane import cross, dot, from_pairs, lift
from vkcity.scene.camera import Camera
from vkcity.util.hashing import choose, derive, fold_seed, uniform
from vkcity.world.buildings.records import Buildings
from vkcity.world.buildings.rooms import RoomKind
from vkcity.world.world import World

if TYPE_CHECKING:
    from vkcity.world.sources.city import CitySource
    from vkcity.world.sources.terrain import TerrainSource

ATTEMPTS = 400
POSES_AN_AREA = 10  # So many in a row share a neighbourhood, which can take seconds to make.
CLEARANCE, CLEAR_AHEAD = 0.35, 1.5  # Metres.
AXES = np.concatenate([np.eye(3), -np.eye(3)])
INDOOR_REACH, OUTDOOR_REACH = np.full(6, 3.0), np.array([30.0, 1000, 30, 30, 30, 30])  # Along each of those.
EPSILON = 0.01
# Ranges, in metres and degrees. Sampling ignores traffic, so street cameras are above people's heads.
STREET_HEIGHT, STREET_PITCH, STREET_YAW = (2.3, 2.7), (-6, 10), (-50, 50)
KERB_GAP, WALL_GAP = 1.0, (3.0, 12.0)
STREET_REACH = 60.0  # From a building to the middle of its street.
ALONG_STREET = 20.0  # Either way along that street.
ROOM_HEIGHT, ROOM_PITCH, ROOM_YAW, ROOM_INSET = (1.3, 1.8), (-22, -2), (-25, 25), 0.45
AIR_DISTANCE, AIR_PITCH = (80.0, 450.0), (-60, -15)
TERRAIN_REACH = 250.0  # From the origin.
SKIPPED_ROOMS = (RoomKind.STAIRS, RoomKind.ELEVATOR)


class Sampler:
    def __init__(self, world: World, place: str, seed: int = 0) -> None:
        """`place` is streets, rooms or air."""
        if world.scene.planets:
            raise InputError("Poses cannot be sampled among planets. Use the tour or a file of poses.")
        if place == "rooms" and not (world.interiors and world.interiors.radius):
            raise InputError("This scene has no rooms. Try --poses streets or --poses air.")
        self._world, self._place = world, place
        self._seed = derive(world.seed, "poses", place, fold_seed(seed))
        self._area: int | None = None
        self._weights: Floats | None = None
        proposers = {"streets": self._on_street, "rooms": self._in_room, "air": self._in_air}
        self._propose: Callable[[int], Camera | None] = proposers[place]

    def camera(self, number: int) -> Camera:
        if not self._world.scene.terrain and number // POSES_AN_AREA != self._area:
            self._area, self._weights = number // POSES_AN_AREA, None
            city = cast("CitySource", self._world.source)
            self._chunk, self._roads = city.neighbourhood(int(derive(self._seed, "stay", self._area)))
        for attempt in range(ATTEMPTS):
            camera = self._propose(int(derive(self._seed, number, attempt)))
            if camera and self._is_clear(camera):
                return camera
        raise InputError(f"Found no clear place for --poses {self._place} in {ATTEMPTS} tries.")

    def _is_clear(self, camera: Camera) -> bool:
        """Whether the camera is in free space. Rays miss back faces, so each is also cast backwards."""
        world, eye, is_indoors = self._world, np.array(camera.eye), self._place == "rooms"
        if not is_indoors and world.interiors and world.interiors.nearby(eye, CLEARANCE):
            return False
        index = world.source.searcher
        if index.overlap(eye, CLEARANCE, True) or index.raycast(eye, camera.basis()[2], CLEAR_AHEAD, False):
            return False
        reach = INDOOR_REACH if is_indoors else OUTDOOR_REACH
        out = index.raycast_many(eye, AXES, float(reach.max()), glass=True)
        lengths = np.minimum(out.distance - EPSILON, reach)
        back = index.raycast_many(eye + AXES * lengths[:, None], -AXES, float(lengths.max()), glass=False)
        is_afloat = self._place == "streets" and out.label[AXES[:, 1].argmin()] == Label.WATER
        return bool((back.distance > lengths).all()) and not is_afloat

    def _on_street(self, seed: int) -> Camera | None:
        world = self._world
        if world.scene.terrain:
            foot, heading = self._on_terrain(seed), float(uniform(seed, "heading", 0, math.tau))
        else:
            if self._weights is None:
                self._weights = np.cumsum(_wall_weights(self._buildings))
            wall = int(np.searchsorted(self._weights, uniform(seed, "wall") * self._weights[-1]))
            foot, heading = self._by_kerb(seed, wall) or self._by_wall(seed, wall)
        eye = foot + np.array([0, uniform(seed, "height", *STREET_HEIGHT), 0])
        heading += math.pi * int(choose(seed, "way", (0, 1))) + _angle(seed, "yaw", STREET_YAW)
        return _looking(eye, heading, _angle(seed, "pitch", STREET_PITCH))

    def _by_kerb(self, seed: int, wall: int) -> tuple[Floats, float] | None:
        """A point and a heading on the pavement nearest to a wall, or None if no street is within reach."""
        if not (roads := self._roads) or not len(roads.edges):
            return None
        outlines, (starts, ends), ways = self._buildings.outlines, roads.mouths.T, roads.headings
        spot = from_pairs(outlines.points[wall] + outlines.edges[wall] * uniform(seed, "along"))
        lengths = np.maximum(dot(ends - starts, ways), 0)
        along = dot(spot - starts, ways).clip(0, lengths)
        gaps = np.where(roads.edges["tunnel"], np.inf, np.abs(starts + along * ways - spot))
        edge = int(gaps.argmin())
        if not gaps[edge] <= STREET_REACH:
            return None
        start, way = starts[edge], ways[edge]
        low, high = max(along[edge] - ALONG_STREET, 0), min(along[edge] + ALONG_STREET, lengths[edge])
        distance = uniform(seed, "stroll", low, high)
        aside = math.copysign(roads.edges["width"][edge] / 2 + KERB_GAP, cross(way, spot - start))
        point = start + (distance + 1j * aside) * way
        return lift(point, roads.height_at(2 * edge, point)), float(np.angle(way))

    def _by_wall(self, seed: int, edge: int) -> tuple[Floats, float]:
        outlines = self._buildings.outlines
        aside = outlines.normals[edge] * uniform(seed, "gap", *WALL_GAP)
        x, z = outlines.points[edge] + outlines.edges[edge] * uniform(seed, "along") + aside
        record = self._buildings.records[self._buildings.shapes["building"][outlines.owner[edge]]]
        y = self._world.source.ground.height(x, z) + record["base"] - record["elevation"]
        return np.array([x, y, z]), math.atan2(*outlines.edges[edge, ::-1])

    def _on_terrain(self, seed: int) -> Floats:
        field = cast("TerrainSource", self._world.source).field
        x, z = (uniform([seed], axis, -TERRAIN_REACH, TERRAIN_REACH) for axis in "xz")
        ground = field.ground_under(x, z, field.top)
        return ground.point[0] if np.isfinite(ground.distance[0]) else np.full(3, np.nan)

    def _in_room(self, seed: int) -> Camera | None:
        assert self._world.interiors
        building = self._chunk.numbers[int(uniform(seed, "building") * len(self._buildings))]
        plan = self._world.interiors.plan(int(building))
        if not (floors := [number for number in plan.floors if number >= 0]):
            return None
        rooms = plan.floors[floor := int(choose(seed, "floor", floors))].records
        free = np.maximum(rooms["rect"][:, 2:] - rooms["rect"][:, :2] - 2 * ROOM_INSET, 0)
        if not (weights := free.prod(axis=1) * ~np.isin(rooms["kind"], SKIPPED_ROOMS)).any():
            return None
        low, high = choose(seed, "room", rooms["rect"], weights).astype(np.float64).reshape(2, 2)
        spot = uniform(derive(seed, (0, 1)), "spot", low + ROOM_INSET, high - ROOM_INSET)
        (x, z), (to_x, to_z) = plan.frame.to_world([spot, (low + high) / 2])
        eye = np.array([x, plan.level(floor) + uniform(seed, "height", *ROOM_HEIGHT), z])
        heading = math.atan2(to_z - z, to_x - x) + _angle(seed, "yaw", ROOM_YAW)
        return _looking(eye, heading, _angle(seed, "pitch", ROOM_PITCH))

    def _in_air(self, seed: int) -> Camera | None:
        if self._world.scene.terrain:
            sight = self._on_terrain(seed)
        else:
            outlines = self._buildings.outlines
            corner = int(uniform(seed, "corner") * len(outlines.points))
            top = self._buildings.shapes["top"][outlines.owner[corner]]
            sight = np.insert(outlines.points[corner], 1, top)
        angles = float(uniform(seed, "heading", 0, math.tau)), _angle(seed, "pitch", AIR_PITCH)
        return _looking(sight - _direction(*angles) * uniform(seed, "distance", *AIR_DISTANCE), *angles)

    @property
    def _buildings(self) -> Buildings:
        return self._chunk.buildings


def _wall_weights(buildings: Buildings) -> Floats:
    """How likely each wall is to be picked: its length at ground level, times the root of its floors.

    Taller buildings have busier streets. The square root keeps a few towers from taking every pose.
    """
    shapes = buildings.shapes[buildings.outlines.owner]
    floors = np.maximum(buildings.records["floors"][shapes["building"]], 1)
    return buildings.outlines.lengths * np.sqrt(floors, dtype=np.float64) * (shapes["first_floor"] == 0)


def _angle(seed: int, name: str, degrees: tuple[float, float]) -> float:
    return math.radians(uniform(seed, name, *degrees))


def _direction(heading: float, pitch: float) -> Floats:
    level = math.cos(pitch)
    return np.array([level * math.cos(heading), math.sin(pitch), level * math.sin(heading)])


def _looking(eye: Floats, heading: float, pitch: float) -> Camera | None:
    if not np.isfinite(eye).all():
        return None
    return Camera(eye.tolist(), (eye + _direction(heading, pitch)).tolist())
