"""Corrects the ids and boxes of what is not simply one drawn instance: cabinets, and all that is posed."""

from collections.abc import Container
from functools import cache

import numpy as np
from numpy.typing import NDArray

from vkcity.arrays import Floats, Indices, Records
from vkcity.model.materials import Label
from vkcity.model.plane import pairs
from vkcity.model.rotations import facing, rotate
from vkcity.model.skeletons import FIGURE_BOX, FIGURE_HEIGHT, POSE_FULL, bend_figure
from vkcity.model.skins import Skin
from vkcity.render.id_buffer import IdBuffer
from vkcity.render.regions import tile_origins
from vkcity.sim.figures import figure_levels, figures
from vkcity.sim.models import AgentModels
from vkcity.world.furnishing.nesting import shut_fronts
from vkcity.world.furnishing.objects import TURNS, carried, sizes
from vkcity.world.interiors.cache import Interiors
from vkcity.world.objects.objects import UserObjects


def with_whole_cabinets(seen: IdBuffer, interiors: Interiors, objects: Container[int] = ()) -> IdBuffer:
    """Each shut drawer or cupboard door takes the id and the box of its cabinet, seen or not."""
    ids, instances = seen.ids.copy(), seen.instances.copy()
    corners, waiting = tile_origins(instances), _built_in(seen, Label.FURNITURE, objects)
    middles = corners + instances["position"] + instances["size"] * (0, 0.5, 0)
    while len(waiting):  # A floor at a time.
        place, known = interiors.room_at(middles[waiting[0]]), seen.ids[waiting[:1]]
        if place:
            floor = interiors.floor(*place[:2])
            (fronts, cabinets), frame = shut_fronts(floor.objects), floor.plan.frame
            _, at, front = np.intersect1d(seen.ids[waiting], fronts, return_indices=True)
            own, cabinets, axis = waiting[at], cabinets[front], complex(*frame.axis)
            origin, turns = np.insert(frame.origin, 1, floor.level), TURNS[cabinets["turn"]] * axis
            ids[own], instances["size"][own] = cabinets["id"], sizes(cabinets)
            instances["position"][own] = carried(cabinets["position"], origin, axis) - corners[own]
            instances["rotation"][own] = facing(pairs(turns))
            known = np.append(known, floor.objects["id"])
        waiting = waiting[~np.isin(seen.ids[waiting], known)]
    return seen._replace(ids=ids, instances=instances)


def with_posed_people(seen: IdBuffer, models: AgentModels, objects: Container[int] = ()) -> IdBuffer:
    """Shrink each person's box, which holds every pose, to the pose of the moment."""
    instances, everyone = seen.instances.copy(), _built_in(seen, Label.PERSON, objects)
    if len(everyone) and (skin := models.of("person").levels[0].meshes.skin):
        instances[everyone] = _shrunk_to_pose(instances[everyone], skin)
        return seen._replace(instances=instances)
    builds = figures(seen.ids[everyone])["mesh"]
    for build in np.unique(builds).tolist():
        own = everyone[builds == build]
        bent = bend_figure(*_figure(build), instances["pose"][own] / POSE_FULL)
        scales = instances["size"][own, 1:2] / FIGURE_HEIGHT
        instances[own] = _shrunk(instances[own], bent.min(axis=1) * scales, bent.max(axis=1) * scales)
    return seen._replace(instances=instances)


def with_posed_objects(seen: IdBuffer, objects: UserObjects) -> IdBuffer:
    """Shrink each animated object's box, which holds every pose, to the pose of the moment."""
    instances, skins = seen.instances.copy(), list(map(objects.skin_of, seen.ids.tolist()))
    for skin in filter(None, set(skins)):
        own = [each is skin for each in skins]
        instances[own] = _shrunk_to_pose(instances[own], skin)
    return seen._replace(instances=instances)


def _built_in(seen: IdBuffer, label: Label, objects: Container[int]) -> Indices:
    """The rows that have this label, without those of the user's objects, which may have any."""
    rows = np.flatnonzero(seen.labels == label)
    return rows[[instance not in objects for instance in seen.ids[rows].tolist()]]


def _shrunk_to_pose(instances: Records, skin: Skin) -> Records:
    poses, numbers = np.unique(instances["pose"], axis=0, return_inverse=True)
    extents = np.array([skin.extent(pose / POSE_FULL) for pose in poses])[numbers.ravel()]
    return _shrunk(instances, *(extents * instances["size"][:, None]).transpose(1, 0, 2))


def _shrunk(instances: Records, low: Floats, high: Floats) -> Records:
    """With the boxes between these corners, which are in metres along their own axes."""
    instances = instances.copy()
    instances["position"] += rotate(instances["rotation"], low + (high - low) * (0.5, 0, 0.5))
    instances["size"] = high - low
    return instances


@cache
def _figure(build: int) -> tuple[Floats, NDArray[np.intp]]:
    """A built-in figure's distinct vertices in metres, at the finest level of detail, and their joints."""
    meshes = figure_levels()[0].meshes
    first, count, first_vertex = meshes.table[build].tolist()
    vertices = meshes.vertices[first_vertex + meshes.indices[first : first + count]]
    rows = np.unique(np.column_stack([vertices["position"] * FIGURE_BOX, vertices["offset"][:, 3]]), axis=0)
    return rows[:, :3], rows[:, 3].astype(np.intp)
