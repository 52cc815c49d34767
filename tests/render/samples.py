"""Worlds of boxes, cameras in them, and a ray tracer that says what those cameras should see."""

import numpy as np

from vkcity import Camera, Label, Renderer, World, load_scene
from vkcity.model.builder import box, fit
from vkcity.model.instances import Batch, Layer, Level, place
from vkcity.model.materials import Pattern, pack_material
from vkcity.world.sources.source import WorldSource

NEAR = 0.1
ARRAYS = ("color", "depth", "instance", "semantic")
CUBE = fit([box((-0.5, 0, -0.5), (0.5, 1, 0.5))])
SOLID = Layer.SOLID | Layer.CASTER | Layer.OCCLUDER


def scene(hour=15.5, **render):
    settings = {f"render.{key}": value for key, value in ({"shading": "flat"} | render).items()}
    return load_scene("city", {"city.buildings": 300, "sky.hour": hour, **settings})


def instances_of(boxes, first_id=1):
    """Box n has the id n + 1."""
    low, high = np.split(np.asarray(boxes, np.float64), 2, axis=1)
    underside = (low + high) / 2
    underside[:, 1] = low[:, 1]
    ids = np.arange(len(low)) + first_id
    grey = pack_material(Pattern.MATTE, 0xC8C8C8)
    return place(underside, size=high - low, id=ids, material=grey, label=Label.BUILDING)


def batch_of(boxes, first_id=1):
    return Batch(instances_of(boxes, first_id), [Level(CUBE)], SOLID)


class GivenBatches(WorldSource):
    """Holds the batches that it is given, and nothing else."""

    def __init__(self, scene, batches):
        super().__init__(scene)
        self._batches = batches

    @classmethod
    def _found_views(cls, scene):
        return ["none"]

    def _make_tiles(self):
        yield self._batches


def renderer_of(batches, size, **settings):
    own = scene(**settings)
    return Renderer(own, size, world=World(own, GivenBatches(own, batches)))


def random_boxes(seed, count, spread=150):
    """From specks to walls, overlapping freely."""
    random = np.random.default_rng(seed)
    centres = random.uniform(-1, 1, (count, 3)) * (spread, 30, spread)
    halves = random.lognormal(0.8, 1, (count, 3)).clip(0.02, 40)
    return np.hstack([centres - halves, centres + halves])


def random_cameras(seed, count, spread=170):
    """Each is a jump from the last, and some are inside a box."""
    random = np.random.default_rng(seed)
    eyes, targets = random.uniform(-1, 1, (2, count, 3)) * (spread, 50, spread)
    return [Camera(*pose, random.uniform(20, 120)) for pose in zip(eyes, targets / 2, strict=True)]


def arrays(frame):
    return {name: getattr(frame, name) for name in ARRAYS}


def assert_same(first, second):
    for name, array in first.items():
        np.testing.assert_array_equal(array, second[name], err_msg=name)


def rays(camera, size, shift=(0, 0)):
    """H x W x 3 through the pixels' centres, each reaching one metre along the view axis."""
    forward = np.subtract(camera.target, camera.eye)
    forward /= np.linalg.norm(forward)
    right = np.cross(forward, (0, 1, 0) if forward[::2].any() else (0, 0, forward[1]))
    right /= np.linalg.norm(right)
    pixel = 2 * np.tan(np.radians(camera.fov) / 2) / size[1]
    x, y = ((np.arange(count) + 0.5 + by - count / 2) * pixel for count, by in zip(size, shift, strict=True))
    return forward + x[:, None] * right + y[:, None, None] * np.cross(forward, right)


def trace(boxes, origins, directions, near=NEAR):
    """How far along each ray the first outer face is, and its box's id."""
    with np.errstate(divide="ignore"):
        inverse = np.nan_to_num(np.moveaxis(1 / directions, -1, 0), posinf=1e30, neginf=-1e30).copy()
    starts = np.moveaxis(np.broadcast_to(origins, directions.shape), -1, 0).copy()
    nearest, ids = np.full(inverse.shape[1:], np.inf), np.zeros(inverse.shape[1:], np.uint32)
    for number, corners in enumerate(np.reshape(boxes, (-1, 2, 3) + (1,) * nearest.ndim), start=1):
        low, high = (corners - starts) * inverse
        enter, leave = np.minimum(low, high).max(axis=0), np.maximum(low, high).min(axis=0)
        hit = (enter >= near) & (enter <= leave) & (enter < nearest)
        nearest[hit], ids[hit] = enter[hit], number
    return nearest, ids


def assert_traced(frame, boxes, camera):
    """Rasterisers snap vertices, so a few pixels on edges may fall the other way."""
    depth, ids = trace(boxes, camera.eye, rays(camera, frame.depth.shape[::-1]))
    wrong = (frame.instance != ids) | ~np.isclose(frame.depth, depth, rtol=2e-3)
    assert ids.any()
    assert np.count_nonzero(wrong) <= 0.003 * wrong.size
