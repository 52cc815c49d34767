"""Lots and footprints to build on, and batches unpacked as a renderer would."""

from functools import cache

import numpy as np
import shapely

from vkcity.model.instances import Layer
from vkcity.model.plane import pairs
from vkcity.model.polygons import Polygons, starts_of
from vkcity.model.rotations import headings_of
from vkcity.world.buildings.batching import building_batches
from vkcity.world.buildings.footprints import from_footprints
from vkcity.world.buildings.generated import from_lots
from vkcity.world.city.lots import LOT, Zone

SIZES = {
    Zone.TOWER: ((28, 70), (28, 70)),
    Zone.BLOCK: ((32, 90), (30, 80)),
    Zone.STREET: ((10, 30), (11, 20)),
    Zone.ROW: ((5.5, 8), (9, 13)),
    Zone.HOUSE: ((15, 24), (18, 32)),
    Zone.INDUSTRY: ((30, 90), (24, 70)),
}


def street_of_lots(random, zone, count, block):
    """Lots side by side along a street at any angle. Many have the least or the greatest size allowed."""
    lots = np.zeros(count, LOT)
    for name, (least, most) in zip(("width", "depth"), SIZES[zone], strict=True):
        lots[name] = least + (most - least) * random.uniform(-0.3, 1.3, count).clip(0, 1)
    joined = zone in (Zone.STREET, Zone.ROW)
    lots["party_walls"] = joined
    lots["party_walls"][0, 0] = lots["party_walls"][-1, 1] = False
    pitch = lots["width"] + (0 if joined else 12)
    axis = np.exp(1j * random.uniform(0, 2 * np.pi))
    centre = 3000 * (block % 8 + block // 8 * 1j) + axis * (
        np.cumsum(pitch) - pitch / 2 - 0.5j * lots["depth"]
    )
    lots["centre"], lots["axis"] = np.stack([centre.real, centre.imag], axis=1), (axis.real, axis.imag)
    lots["zone"], lots["block"], lots["id"] = zone, block, block * 1000 + np.arange(count) + 1
    lots["centrality"] = min(random.uniform(0, 1.3), 1)
    return lots


@cache
def town_lots(streets=60):
    random = np.random.default_rng(5)
    return np.concatenate([street_of_lots(random, Zone(block % 6), 12, block) for block in range(streets)])


@cache
def town(streets=60):
    return from_lots(town_lots(streets))


def polygons_of(shapes):
    shapes = shapely.orient_polygons(shapes)
    rings = [np.array(ring.coords)[:-1] for shape in shapes for ring in (shape.exterior, *shape.interiors)]
    counts = [1 + len(shape.interiors) for shape in shapes]
    return Polygons(np.concatenate(rings), starts_of([len(ring) for ring in rings]), starts_of(counts))


@cache
def old_town():
    """Jagged footprints, half of them round a courtyard."""
    random = np.random.default_rng(9)
    shapes = []
    for number in range(40):
        corners = random.integers(7, 20)
        turns = (np.arange(corners) + random.uniform(-0.3, 0.3, corners)) / corners
        ring = random.uniform(12, 30, corners) * np.exp(2j * np.pi * turns) + 90 * number
        holes = [shapely.box(90 * number - 4, -3, 90 * number + 4, 3).exterior] * (number % 2)
        shapes.append(shapely.Polygon(np.stack([ring.real, ring.imag], axis=1), holes))
    return from_footprints(
        polygons_of(shapes), np.arange(40), random.uniform(4, 150, 40), np.full(40, np.nan), 3
    )


def all_batches(buildings):
    return [batch for part in building_batches(buildings) for batch in part]


def corners_of(instances, meshes):
    """For every triangle: its instance, its three vertices, and their places in the instance's box."""
    table = meshes.table[instances["mesh"]]
    counts = table["index_count"].astype(int)
    instance = np.repeat(np.arange(len(instances)), counts)
    index = table["first_index"][instance] + np.arange(len(instance)) - (np.cumsum(counts) - counts)[instance]
    vertices = meshes.vertices[meshes.indices[index] + table["first_vertex"][instance]]
    local = vertices["position"].astype(float) * instances["size"][instance] + vertices["offset"][:, :3]
    return instance[::3], vertices.reshape(-1, 3), local.reshape(-1, 3, 3)


def in_world(instances, local):
    axis = pairs(headings_of(instances))[:, None]
    x, y, z = np.moveaxis(local, 2, 0)
    turned = [x * axis[..., 0] - z * axis[..., 1], y, x * axis[..., 1] + z * axis[..., 0]]
    return np.stack(turned, axis=2) + instances["position"][:, None]


def triangles_of(instances, meshes):
    instance, _, local = corners_of(instances, meshes)
    return in_world(instances[instance], local)


def shown(batch, eye):
    """The instances that show from here, with their meshes, level by level."""
    distance, near = np.linalg.norm(batch.instances["anchor"] - eye, axis=1), batch.near
    for level in batch.levels:
        yield batch.instances[(distance >= near) & (distance < level.until)], level.meshes
        near = level.until


def nearest_triangles(made):
    """All that is drawn of each instance from close by."""
    solid = [batch for batch in made if not batch.near and Layer.SOLID in batch.layers]
    return np.concatenate([triangles_of(batch.instances, batch.levels[0].meshes) for batch in solid])


def area_vectors(triangles):
    return np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0]) / 2


def footprints_of(instances):
    corners = np.array([(-0.5, 0, -0.5), (0.5, 0, -0.5), (0.5, 0, 0.5), (-0.5, 0, 0.5)])
    return shapely.polygons(in_world(instances, corners * instances["size"][:, None])[..., ::2])
