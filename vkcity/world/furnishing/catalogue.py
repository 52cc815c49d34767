"""The meshes of every kind of object, and the batches that draw a list of objects."""

from collections.abc import Mapping
from difflib import get_close_matches
from functools import cache, cached_property
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike, NDArray

from vkcity.errors import InputError
from vkcity.model.builder import squeeze
from vkcity.model.imported import ImportedModel, load_model
from vkcity.model.instances import INSTANCE, Batch, Layer, Level
from vkcity.model.material_table import MaterialTable
from vkcity.model.materials import Label
from vkcity.model.meshes import Meshes
from vkcity.model.plane import pairs
from vkcity.model.rotations import facing
from vkcity.model.simplifying import level_at
from vkcity.world.furnishing.kinds import BULKS, PARTS, SIZES, Bulk, Kind
from vkcity.world.furnishing.models import DESIGNS
from vkcity.world.furnishing.models.pieces import assemble
from vkcity.world.furnishing.objects import TURNS, Flag, carried, millimetres, sizes
from vkcity.world.furnishing.palette import PALETTE

# Metres at which the near and the far level end. Nothing is drawn farther away than what it stands on.
DISTANCES = {Bulk.LARGE: (16.0, 320.0), Bulk.MEDIUM: (11.0, 120.0), Bulk.SMALL: (13.0, 32.0)}
MODEL_DISTANCES = (4.0, 12.0, 36.0, 108.0)  # Where a user's model may change its level.

HANGING = (Kind.CEILING_PANEL, Kind.CEILING_DOME, Kind.STRIP_LIGHT, Kind.PENDANT)
KINDS_BY_BULK = {bulk: [kind for kind in Kind if kind.bulk is bulk] for bulk in Bulk}
NAMED_KINDS = {kind.name.lower(): kind for kind in Kind if kind not in PARTS}
MESH_NUMBERS = np.array([0, *(KINDS_BY_BULK[kind.bulk].index(kind) for kind in Kind)], np.uint32)


class Catalogue:
    """The built-in models, less those that `replacements` names a glTF file for, as in {"sofa": path}.

    Files are read at once, so that a bad one is reported early, and their materials are added to `materials`.
    """

    def __init__(
        self, replacements: Mapping[str, Path | str] | None = None, materials: MaterialTable | None = None
    ) -> None:
        paths = {_named(name): path for name, path in (replacements or {}).items()}
        table = materials or MaterialTable()
        self._imported = {kind: _fitted(load_model(path, table), kind) for kind, path in paths.items()}
        self.replaced = np.isin(np.arange(len(SIZES)), list(self._imported))

    @cached_property
    def levels(self) -> dict[Bulk, list[Level]]:
        return {bulk: self._with_imported(bulk, _built_in_levels(bulk)) for bulk in Bulk}

    def _with_imported(self, bulk: Bulk, built_in: list[Level]) -> list[Level]:
        """Those levels, cut in two wherever one of the user's models of this bulk gives way to a coarser."""
        kinds = KINDS_BY_BULK[bulk]
        if not (own := {kinds.index(kind): each for kind, each in self._imported.items() if kind in kinds}):
            return built_in
        order = np.arange(len(kinds))
        order[list(own)] = len(kinds) + np.arange(len(own))
        levels, start = [], 0.0
        for end in sorted({*DISTANCES[bulk], *(level.until for chain in own.values() for level in chain)}):
            shown = [
                next(each for each, until in chain if start < until) for chain in (built_in, *own.values())
            ]
            levels.append(Level(Meshes.join(shown).take(order), start := end))
        return levels

    def fitted(self, objects: NDArray[np.void]) -> NDArray[np.void]:
        """The objects as they are drawn. Built-in models stretch to their box; the user's scale evenly."""
        if not self._imported:
            return objects
        # A user's cabinet has its own drawers, and a user's bookcase its shelves at other heights.
        objects = objects.compress(~self.replaced[objects["holder"]])
        which = self.replaced[objects["kind"]]
        size, usual = sizes(objects)[which], SIZES[objects["kind"][which]]
        even = usual * (size / usual).min(axis=1, keepdims=True)
        hanging = objects["flags"][which] & Flag.ON_CEILING.value > 0
        objects["position"][which, 1] += hanging * (size - even)[:, 1]
        objects["size"][which] = millimetres(even)
        return objects


@cache
def _built_in_levels(bulk: Bulk) -> list[Level]:
    designs = [DESIGNS[kind]() for kind in KINDS_BY_BULK[bulk]]
    near = [design.near for design in designs]
    far = [[piece._replace(shape=piece.coarse) for piece in design.far] for design in designs]
    meshes = [assemble(models, SIZES[KINDS_BY_BULK[bulk]]) for models in (near, far)]
    return list(map(Level, meshes, DISTANCES[bulk]))


def _named(name: str) -> Kind:
    if kind := NAMED_KINDS.get(name.strip().lower().replace(" ", "_").replace("-", "_")):
        return kind
    close = get_close_matches(name.lower(), NAMED_KINDS, n=1)
    advice = f'Did you mean "{close[0]}"?' if close else f"The kinds are: {', '.join(sorted(NAMED_KINDS))}."
    raise InputError(f'No kind of object is called "{name}". {advice}')


def _fitted(model: ImportedModel, kind: Kind) -> list[Level]:
    """A user's model, scaled evenly to fit the kind's box, on the box's floor or hanging from its top."""
    scale = float((kind.size / model.size).min())
    size = np.divide(kind.size, scale)
    base = model.base - (0, size[1] - model.size[1] if kind in HANGING else 0, 0)
    farthest = DISTANCES[kind.bulk][-1]
    starts = [0.0, *(distance for distance in MODEL_DISTANCES if distance < farthest)]
    numbers = [level_at(model.chain, start, scale) for start in starts]
    ends = dict(zip(numbers, [*starts[1:], farthest], strict=True))  # A level keeps the last of its ends.
    return [Level(Meshes.single(*squeeze(model.chain[n].part, size, base)), end) for n, end in ends.items()]


def object_batches(
    objects: NDArray[np.void], origin: ArrayLike, axis: ArrayLike, floor_y: ArrayLike, catalogue: Catalogue
) -> list[Batch]:
    """The batches that draw these OBJECTs: at most one for each `Bulk`.

    The building's frame has its origin at the world's (x, z) `origin` and its +X along `axis`, and the
    objects' floor is at the height `floor_y`. Each of these is one value for all objects, or one for each.
    """
    objects = catalogue.fitted(objects)
    origin, axis, kinds = np.asarray(origin, np.float64), np.asarray(axis, np.float64), objects["kind"]
    direction = axis[..., 0] + 1j * axis[..., 1]
    position = carried(objects["position"], 0, direction)
    position[:, ::2] += origin
    position[:, 1] += np.asarray(floor_y)
    size, bulks = sizes(objects), BULKS[kinds]
    instances = np.zeros(len(objects), INSTANCE)
    instances["position"] = instances["anchor"] = position
    instances["rotation"] = facing(pairs(TURNS[objects["turn"]] * direction))
    instances["size"], instances["mesh"] = size, MESH_NUMBERS[kinds]
    instances["material"] = PALETTE[objects["colours"]]
    instances["id"], instances["label"] = objects["id"], Label.FURNITURE
    chosen = ((bulk, instances.compress(bulks == bulk.value)) for bulk in Bulk)
    return [Batch(some, catalogue.levels[bulk], Layer.SOLID) for bulk, some in chosen if len(some)]
