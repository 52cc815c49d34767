"""Seeded random rooms, and the objects' boxes as shapely sees them."""

import numpy as np
import shapely

from vkcity.model.plane import pairs
from vkcity.model.rotations import headings_of
from vkcity.world.buildings.rooms import CLEARANCE, ROOM, RoomKind, Side
from vkcity.world.furnishing import sizes

TOLERANCE = 0.002
DOOR = 0.9


def random_rooms(seed, count, smallest=1.0, largest=12.0, kinds=tuple(RoomKind)):
    """Rooms side by side, each with up to four doors."""
    random = np.random.default_rng(seed)
    rooms, doors = np.zeros(count, ROOM), []
    for index in range(count):
        corner = np.array([index * (largest + 1), random.uniform(-50, 50)])
        size = np.exp(random.uniform(np.log(smallest), np.log(largest), 2))
        sides = random.choice(list(Side), 4, p=(0.1, 0.65, 0.25))
        height = random.choice([2.2, 2.5, 2.8, 3.4, 6.0])
        rooms[index] = (index, kinds[index % len(kinds)], (*corner, *corner + size), sides, height)
        for side in random.integers(0, 4, random.choice([1, 1, 2, 2, 3, 4])):
            low = random.uniform(0, 1, 2) * (size - DOOR)
            low[side % 2] = 0 if side < 2 else size[side % 2] - DOOR
            doors.append((index, (*corner + low, *corner + low + DOOR)))
    return rooms, np.array(doors, CLEARANCE)


def one_room(kind, width, depth, height=2.7):
    """Windows on one side, and a door near a corner of the side opposite."""
    rooms = np.array(
        [(0, kind, (0, 0, width, depth), (Side.WALL, Side.WINDOWS, Side.WALL, Side.WALL), height)], ROOM
    )
    return rooms, np.array([(0, (0.1, depth - DOOR, 0.1 + DOOR, depth))], CLEARANCE)


def axes(objects):
    """Where each one's own X and Z point, in the plan."""
    angle = objects["turn"] * (2 * np.pi / 256)
    return np.stack([np.cos(angle), np.sin(angle)], -1), np.stack([-np.sin(angle), np.cos(angle)], -1)


def footprints(objects, grow=-TOLERANCE):
    right, front = axes(objects)
    half = sizes(objects) / 2 + grow
    corners = [
        objects["position"][:, ::2] + a * half[:, :1] * right + b * half[:, 2:] * front
        for a, b in ((-1, -1), (1, -1), (1, 1), (-1, 1))
    ]
    return shapely.polygons(np.stack(corners, axis=1))


def heights(objects):
    return objects["position"][:, 1], objects["position"][:, 1] + sizes(objects)[:, 1]


def overlaps(objects):
    """The pairs of objects whose boxes share space."""
    plans, (bottom, top) = footprints(objects), heights(objects)
    a, b = shapely.STRtree(plans).query(plans, "intersects")
    shared = (a < b) & (np.minimum(top[a], top[b]) - np.maximum(bottom[a], bottom[b]) > TOLERANCE)
    return a[shared], b[shared]


def enclosed(inner, outer):
    """For each inner object, whether its box is within that of an outer one."""
    a, b = shapely.STRtree(footprints(outer, TOLERANCE)).query(footprints(inner), "within")
    (bottom, top), (floor, ceiling) = heights(inner), heights(outer)
    inside = (bottom[a] >= floor[b] - TOLERANCE) & (top[a] <= ceiling[b] + TOLERANCE)
    return np.isin(np.arange(len(inner)), a[inside])


def triangles(batches, level=0):
    """The corners of each instance's triangles in the world, by id."""
    found = {}
    for batch in batches:
        meshes = batch.levels[level].meshes
        for instance in batch.instances:
            first, count, base = meshes.table[instance["mesh"]]
            x, y, z = (
                meshes.vertices["position"][meshes.indices[first : first + count] + base] * instance["size"]
            ).T
            cos, sin = pairs(headings_of(instance))
            corners = np.stack([x * cos - z * sin, y, x * sin + z * cos], axis=1) + instance["position"]
            found[int(instance["id"])] = corners.reshape(-1, 3, 3)
    return found
