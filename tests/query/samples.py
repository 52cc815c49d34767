"""Worlds to query, and answers from every triangle in turn."""

from functools import cache

import numpy as np

from tests.world.buildings.samples import corners_of, in_world
from vkcity import World, load_scene
from vkcity.model.instances import Layer


def town(**overrides):
    return World(load_scene("city", {"city.buildings": 300, **overrides}))


@cache
def shared_town():
    """For tests that open nothing."""
    return town()


def tower_with_basement(world):
    tallest = np.argsort(-world.source.buildings.records["floors"].astype(int), kind="stable").tolist()
    return next(building for building in tallest if -1 in world.interiors.plan(building).floors)


def fullest_room(floor):
    """A point at eye height just inside the door of the room with the most objects."""
    clearances = floor.layout.clearances
    rect = clearances["rect"][clearances["room"] == np.bincount(floor.objects["room"]).argmax()][0]
    x, z = floor.plan.frame.to_world(rect.reshape(2, 2).mean(axis=0))
    return np.array([x, floor.level + 1.7, z])


def drawn_triangles(batches):
    """The triangles of the finest level, and the instance that each is part of."""
    triangles, owners = [], []
    for batch in (batch for batch in batches if batch.layers & Layer.SOLID and not batch.near):
        instance, _, local = corners_of(batch.instances, batch.levels[0].meshes)
        triangles.append(in_world(batch.instances[instance], local))
        owners.append(batch.instances[instance])
    return np.concatenate(triangles), np.concatenate(owners)


def first_hits(triangles, origin, directions):
    """For each unit direction, the distance to the nearest front face, and its number."""
    a, b, c = (triangles - origin).transpose(1, 0, 2)
    normals, sides = np.cross(b - a, c - a), [np.cross(p, q) for p, q in ((a, b), (b, c), (c, a))]
    heights = np.einsum("ij,ij->i", a, normals)
    found = []
    for way in directions:
        met = np.flatnonzero((heights < 0) & np.logical_and.reduce([side @ way <= 0 for side in sides]))
        found.append(min(zip(heights[met] / (normals[met] @ way), met, strict=True), default=(np.inf, 0)))
    return map(np.array, zip(*found, strict=True))


def directions(count, seed=0):
    ways = np.random.default_rng(seed).normal(size=(count, 3))
    return ways / np.linalg.norm(ways, axis=1, keepdims=True)
