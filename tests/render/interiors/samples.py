"""A small town round an office tower, and cameras in its buildings' own frames."""

import numpy as np

from vkcity import Camera, load_scene

SIZE = (240, 135)
FAR_AWAY = Camera((3000, 900, 3000), (0, 0, 0))


def scene(**overrides):
    settings = {"city.buildings": 60, "landmark.floors": 6, "render.shading": "flat", "render.quality": "low"}
    return load_scene("office", {"interiors.radius": 12, "traffic.people": 0} | settings | overrides)


def camera(plan, floor, eye, target, fov=70):
    """Points are (x, metres above the floor, z)."""
    points = np.array([eye, target], float)
    points[:, ::2] = plan.frame.to_world(points[:, ::2])
    points[:, 1] += plan.level(floor)
    return Camera(*points.tolist(), fov)


def at_door(plan, out, aside=0.0):
    (x, z), (dx, dz) = plan.entrance.centre, plan.entrance.along
    return camera(plan, 0, (x + dz * out + dx * aside, 1.5, z - dx * out + dz * aside), (x, 1.2, z))


def arrays(frame):
    return frame.color, frame.depth, frame.instance, frame.semantic


def differing(first, second):
    return [int(np.count_nonzero(a != b)) for a, b in zip(first, second, strict=True)]
