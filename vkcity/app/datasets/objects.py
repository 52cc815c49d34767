"""What counts as one object in a dataset, and its extent, where that is not one drawn instance's box."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from vkcity.arrays import Floats
from vkcity.render.layouts import TILE
from vkcity.render.sightings import Sightings
from vkcity.sim.figures import figures
from vkcity.sim.models import people
from vkcity.world.furnishing.nesting import shut_fronts
from vkcity.world.furnishing.objects import TURNS, carried, sizes
from vkcity.world.interiors import Interiors
from vkcity.world.joints import FIGURE_BOX, FIGURE_HEIGHT, POSE_FULL, bend_figure
from vkcity.world.materials import Label


def tile_corners(things: NDArray[np.void]) -> Floats:
    """What each INSTANCE's position is measured from."""
    return np.insert(things["tile"] * TILE, 1, 0, axis=1)


def with_whole_cabinets(seen: Sightings, interiors: Interiors) -> Sightings:
    """Each shut drawer or cupboard door takes the id and the box of its cabinet, seen or not."""
    ids, things = seen.ids.copy(), seen.things.copy()
    corners, waiting = tile_corners(things), np.flatnonzero(seen.labels == Label.FURNITURE)
    middles = corners + things["position"] + things["size"] * (0, 0.5, 0)
    while len(waiting):  # A floor at a time.
        place, known = interiors.room_at(middles[waiting[0]]), seen.ids[waiting[:1]]
        if place:
            floor = interiors.floor(*place[:2])
            (fronts, cabinets), frame = shut_fronts(floor.objects), floor.plan.frame
            _, at, front = np.intersect1d(seen.ids[waiting], fronts, return_indices=True)
            own, cabinets, axis = waiting[at], cabinets[front], complex(*frame.axis)
            origin, turns = np.insert(frame.origin, 1, floor.level), TURNS[cabinets["turn"]] * axis
            ids[own], things["size"][own] = cabinets["id"], sizes(cabinets)
            things["position"][own] = carried(cabinets["position"], origin, axis) - corners[own]
            things["axis"][own] = np.column_stack([turns.real, turns.imag])
            known = np.append(known, floor.objects["id"])
        waiting = waiting[~np.isin(seen.ids[waiting], known)]
    return seen._replace(ids=ids, things=things)


def with_posed_people(seen: Sightings, model: str | None) -> Sightings:
    """A person is drawn within a box that holds every pose. This shrinks it to the pose of the moment."""
    things, everyone = seen.things.copy(), np.flatnonzero(seen.labels == Label.PERSON)
    builds = figures(seen.ids[everyone])["mesh"]
    for build in np.unique(builds).tolist():
        own = everyone[builds == build]
        points, joints = _figure(model, build)
        bent = bend_figure(points, joints, things["grid"][own] / POSE_FULL)
        low, high = (end(bent, axis=1) * things["size"][own, 1:2] / FIGURE_HEIGHT for end in (np.min, np.max))
        axes = things["axis"][own, 0] + 1j * things["axis"][own, 1]
        things["position"][own] = carried(low + (high - low) * (0.5, 0, 0.5), things["position"][own], axes)
        things["size"][own] = high - low
    return seen._replace(things=things)


@cache
def _figure(model: str | None, build: int) -> tuple[Floats, NDArray[np.intp]]:
    """Its distinct points in metres at the finest level of detail, and their joints."""
    meshes = people(np.ones(1, np.uint32), model).levels[0].meshes
    first, count, first_vertex = meshes.table[build].tolist()
    vertices = meshes.vertices[first_vertex + meshes.indices[first : first + count]]
    rows = np.unique(np.column_stack([vertices["position"] * FIGURE_BOX, vertices["offset"][:, 3]]), axis=0)
    return rows[:, :3], rows[:, 3].astype(np.intp)
