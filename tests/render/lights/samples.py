"""The office, and places in it."""

import numpy as np

from vkcity import Camera, load_scene
from vkcity.render.views import half_extent
from vkcity.world.buildings.rooms import RoomKind
from vkcity.world.interiors.openness import door_id

SIZE = (192, 108)
NIGHT = 22.0


def office(hour=NIGHT, others=None, **render):
    settings = {f"render.{key}": value for key, value in ({"quality": "low"} | render).items()}
    quiet = {"traffic.cars": 0, "traffic.people": 0, "traffic.helicopters": 0}
    return load_scene("office", {"sky.hour": hour, **quiet, **settings, **(others or {})})


def viewed_floor(world):
    """The floor of the `room` view, and that room."""
    building, number, room = world.interiors.room_at(world.view("room").eye)
    return world.interiors.floor(building, number), room


def bathroom(world):
    """One with no window and one door: its floor and its number."""
    floor = viewed_floor(world)[0]
    return next(
        (floor, number)
        for number, room in enumerate(floor.layout.rooms)
        if room.kind is RoomKind.BATHROOM and not room.panes and len(floor.layout.doors_of(number)) == 1
    )


def point_on(floor, x, z, height):
    x, z = floor.plan.frame.to_world((x, z))
    return np.array([x, floor.level + height, z])


def middle_of(floor, room, height=1.6):
    return point_on(floor, *floor.layout.records["rect"][room].reshape(2, 2).mean(axis=0), height)


def look(eye, target, fov=75):
    return Camera(np.asarray(eye).tolist(), np.asarray(target).tolist(), fov)


def before_door(floor, number, room, back=2.0):
    """A door's id, the middle of its threshold, and a point this far from that in one of its rooms."""
    door = floor.layout.doors[number]
    away = door.wall.point((door.low + door.high) / 2, back * door.way_into(room))
    return (
        int(door_id(floor.plan, floor.number, number)),
        point_on(floor, *door.centre, 0),
        point_on(floor, *away, 1.6),
    )


def brightness(frame):
    return frame.color.mean(axis=2)


def points_of(frame, camera):
    """Where in the world each pixel lies."""
    height, width = frame.depth.shape
    across, up = half_extent(camera.fov, (width, height))
    x, y = np.meshgrid((np.arange(width) + 0.5) / width * 2 - 1, 1 - (np.arange(height) + 0.5) / height * 2)
    rays = np.stack([x * across, y * up, np.ones_like(x)], axis=-1) @ camera.basis()
    return camera.eye + rays * np.minimum(frame.depth, 1e6)[..., None]
