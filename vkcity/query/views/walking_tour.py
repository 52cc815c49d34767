"""A tour on foot: up to a building, in at its door, up the stair to its largest room, and out again."""

from functools import cached_property

import numpy as np

from vkcity.arrays import Floats
from vkcity.query.views.rooms import EYE_HEIGHT, GAZE_DROP
from vkcity.query.views.tour import blur
from vkcity.scene.camera import Camera
from vkcity.world.furnishing.objects import Flag, sizes
from vkcity.world.interiors.cache import Interiors
from vkcity.world.interiors.furnished import Floor
from vkcity.world.interiors.openness import STREET_DOOR, door_id
from vkcity.world.interiors.rects import Point, area
from vkcity.world.interiors.routes import doors_between, leaf_rects, object_rects, path

MOST_CLIMBED = 3  # Floors.
# Metres out from the door, along the street and up: over the road, then down between the wall and any trees.
APPROACH = ((10.0, 55.0, 20.0), (1.3, 22.0, 11.0), (1.3, 5.0, 0.0), (1.3, 0.0, 0.0))
DOORSTEP, LANDING = 1.5, 0.55
ELBOW_ROOM = 0.3
LOW = 0.3  # Metres. A rug is no obstacle.
RATE = 30  # Stored cameras a second.
SPEED, OUTDOOR_SPEED = 2.2, 5.0  # Metres a second.
PAUSE = 4.0  # Seconds at each end, in which the camera turns round.
PATH_SECONDS, GAZE_SECONDS = 0.3, 1.3  # Corners and turns are spread over about twice these.
FOV = 66.0


class WalkingTour:
    def __init__(self, interiors: Interiors, building: int) -> None:
        plan = self._plan = interiors.plan(building)
        assert plan.entrance
        # The largest room with windows that is not far to climb to.
        _, below, self._room = max(
            (round(area(rect)), -number, room)
            for number in range(1, MOST_CLIMBED + 1)
            if number in plan.floors
            for room, rect in enumerate(plan.floors[number].records["rect"].tolist())
            if plan.floors[number].rooms[room].panes
        )
        self._lobby, self._top = interiors.floor(building, 0), interiors.floor(building, -below)
        self._entrance = plan.entrance
        lobby, top = self._lobby.layout, self._top.layout
        self._doors = {
            self._lobby: doors_between(lobby, lobby.entrance_room or 0, lobby.stair_room or 0),
            self._top: doors_between(top, top.stair_room or 0, self._room),
        }

    @property
    def doors(self) -> list[int]:
        """The ids of the doors that the tour passes through."""
        inner = [(floor.number, door) for floor, doors in self._doors.items() for door in doors]
        return door_id(self._plan, *np.transpose([(0, STREET_DOOR), *inner])).tolist()

    @property
    def seconds(self) -> float:
        return len(self._cameras) / RATE

    def camera(self, seconds: float) -> Camera:
        whole, part = divmod(seconds % self.seconds * RATE, 1)
        before, after = self._cameras.take([int(whole), int(whole) + 1], axis=0, mode="wrap")
        eye, target = (before + (after - before) * part).reshape(2, 3).tolist()
        return Camera(eye, target, FOV)

    @cached_property
    def _cameras(self) -> Floats:
        points, outside = self._way_in()
        lengths = np.linalg.norm(np.diff(points, axis=0), axis=1)
        speeds = np.where(np.arange(len(lengths)) < outside, OUTDOOR_SPEED, SPEED)
        arrivals = np.append(0, np.cumsum(lengths / speeds))
        times = np.arange(0, arrivals[-1], 1 / RATE)
        eyes = np.column_stack([np.interp(times, arrivals, column) for column in points.T])
        ahead = np.gradient(eyes, axis=0)
        headings, slopes = np.unwrap(np.arctan2(ahead[:, 2], ahead[:, 0])), ahead[:, 1] / OUTDOOR_SPEED * RATE
        # It goes back the way it came, and turns left at both ends.
        turn = np.linspace(0, -np.pi, round(PAUSE * RATE))
        back = headings[::-1] - np.pi
        heading = np.concatenate([headings, headings[-1] + turn, back, back[-1] + turn])
        pitch = np.concatenate([slopes, 0 * turn, -slopes[::-1], 0 * turn]) - GAZE_DROP / 2
        eyes = np.concatenate([eyes, eyes[[-1] * len(turn)], eyes[::-1], eyes[[0] * len(turn)]])
        winding = np.linspace(0, -2 * np.pi, len(heading), endpoint=False)
        heading, pitch = blur(np.column_stack([heading - winding, pitch]), round(GAZE_SECONDS * RATE)).T
        eyes = blur(eyes, round(PATH_SECONDS * RATE))
        targets = eyes + np.column_stack([np.cos(heading + winding), pitch, np.sin(heading + winding)])
        cameras = np.stack([eyes, targets], axis=1)
        cameras[..., ::2] = self._plan.frame.to_world(cameras[..., ::2])
        return cameras.reshape(-1, 6)

    def _way_in(self) -> tuple[Floats, int]:
        """The eye's N x 3 path, with x and z in the building's frame, and how many steps are outdoors."""
        door, along = np.array(self._entrance.centre), np.array(self._entrance.along)
        inward = along[::-1] * (-1, 1)
        street = [door - inward * out + along * aside for out, aside, _ in APPROACH]
        x0, z0, x1, z1 = self._top.layout.records["rect"][self._room].tolist()
        flights, goal = self._flights(), ((x0 + x1) / 2, (z0 + z1) / 2)
        rises = [self._plan.level(number) + EYE_HEIGHT for number in range(self._top.number)]
        legs = [
            self._level(self._lobby, np.array(street)) + np.multiply(APPROACH, (0, 0, 1))[:, [0, 2, 1]],
            self._walk(self._lobby, tuple(door + inward * DOORSTEP), tuple(flights[0, ::2])),
            *(flights[1:-1] + np.array([0, rise, 0]) for rise in rises),
            self._walk(self._top, tuple(flights[-1, ::2]), goal),
        ]
        return np.concatenate(legs), len(street) - 2

    def _flights(self) -> Floats:
        """From the landing before the stair, up both flights, to the landing above."""
        well, rise = self._lobby.layout.well, self._plan.floor_height
        assert well
        first, second = np.interp((0.25, 0.75), (0, 1), well.rect[1 - well.axis :: 2])
        run = well.stair.length - well.stair.landing
        reaches = np.array([-LANDING, 0, run, run + LANDING, run + LANDING, run, 0, -LANDING])
        plan = np.column_stack([well.mouth + well.way * reaches, np.repeat((first, second), 4)])
        return np.insert(plan[:, :: 1 - 2 * well.axis], 1, np.repeat((0, 0.5, 0.5, 1), 2) * rise, axis=1)

    def _walk(self, floor: Floor, start: Point, end: Point) -> Floats:
        assert floor.layout.well
        obstacles = np.vstack([self._obstacles(floor), floor.layout.well.rect])
        points = path(floor.layout, self._doors[floor], obstacles, start, end)
        if floor is self._top:  # It stops short of an end that lies over a desk.
            low, high = obstacles[:, :2] - ELBOW_ROOM, obstacles[:, 2:] + ELBOW_ROOM
            over = ((points[:, None] > low) & (points[:, None] < high)).all(axis=2).any(axis=1)
            points = points[: len(points) - int(over[::-1].argmin())]
        return self._level(floor, points)

    def _obstacles(self, floor: Floor) -> Floats:
        """Rectangles round the furniture, and round the doors as they stand for the visit."""
        leaves, objects = floor.doors(dict.fromkeys(self.doors, True))[0].instances, floor.furnish(opened={})
        stands = objects["flags"] & (Flag.NESTED | Flag.ON_CEILING).value == 0
        objects = objects[stands & (sizes(objects)[:, 1] > LOW)]
        return np.vstack([object_rects(objects), leaf_rects(leaves, self._plan.frame)])

    def _level(self, floor: Floor, points: Floats) -> Floats:
        return np.insert(points, 1, floor.level + EYE_HEIGHT, axis=1)
