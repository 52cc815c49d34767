"""The meshes of every kind of object, and the batches that draw a list of objects."""

from collections.abc import Mapping
from difflib import get_close_matches
from functools import cache, cached_property
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike, NDArray

from vkcity.errors import InputError
from vkcity.formats.models import read_model
from vkcity.model.builder import Part, make_vertices, transform
from vkcity.model.instances import INSTANCE, Batch, Layer, Level
from vkcity.model.materials import Label, Pattern, pack_material
from vkcity.model.plane import pairs
from vkcity.model.rotations import facing
from vkcity.model.simplifying import simplified
from vkcity.world.furnishing.kinds import BULKS, PARTS, SIZES, Bulk, Kind
from vkcity.world.furnishing.models import DESIGNS
from vkcity.world.furnishing.models.design import Design
from vkcity.world.furnishing.models.pieces import Piece, assemble
from vkcity.world.furnishing.objects import TURNS, Flag, carried, millimetres, sizes
from vkcity.world.furnishing.palette import PALETTE

# Metres at which the near and the far level end. Nothing is drawn farther away than what it stands on.
DISTANCES = {Bulk.LARGE: (16.0, 320.0), Bulk.MEDIUM: (11.0, 120.0), Bulk.SMALL: (13.0, 32.0)}

HANGING = (Kind.CEILING_PANEL, Kind.CEILING_DOME, Kind.STRIP_LIGHT, Kind.PENDANT)
KINDS_BY_BULK = {bulk: [kind for kind in Kind if kind.bulk is bulk] for bulk in Bulk}
NAMED_KINDS = {kind.name.lower(): kind for kind in Kind if kind not in PARTS}
MESH_NUMBERS = np.array([0, *(KINDS_BY_BULK[kind.bulk].index(kind) for kind in Kind)], np.uint32)


class Catalogue:
    """The built-in models, less those that `replacements` names a glTF file for, as in {"sofa": path}.

    Files are read at once, so that a bad one is reported early. Meshes are built when first used.
    """

    def __init__(self, replacements: Mapping[str, Path | str] | None = None) -> None:
        self._imported = {_named(name): _import(Path(path)) for name, path in (replacements or {}).items()}
        self.replaced = np.isin(np.arange(len(SIZES)), list(self._imported))

    @cached_property
    def levels(self) -> dict[Bulk, list[Level]]:
        designs = _built_in() | {kind: _fitted(part, kind) for kind, part in self._imported.items()}
        found = {}
        for bulk, kinds in KINDS_BY_BULK.items():
            near = [designs[kind].near for kind in kinds]
            far = [[piece._replace(shape=piece.coarse) for piece in designs[kind].far] for kind in kinds]
            found[bulk] = [
                Level(assemble(models, SIZES[kinds]), until)
                for models, until in zip((near, far), DISTANCES[bulk], strict=True)
            ]
        return found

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
def _built_in() -> dict[Kind, Design]:
    return {kind: DESIGNS[kind]() for kind in Kind}


def _named(name: str) -> Kind:
    if kind := NAMED_KINDS.get(name.strip().lower().replace(" ", "_").replace("-", "_")):
        return kind
    close = get_close_matches(name.lower(), NAMED_KINDS, n=1)
    advice = f'Did you mean "{close[0]}"?' if close else f"The kinds are: {', '.join(sorted(NAMED_KINDS))}."
    raise InputError(f'No kind of object is called "{name}". {advice}')


def _import(path: Path) -> Part:
    model = read_model(path)
    materials = pack_material(Pattern.MATTE, model.colours)
    return Part(make_vertices(model.positions, model.normals, materials), model.triangles)


def _fitted(part: Part, kind: Kind) -> Design:
    """A user's model, scaled evenly to fit the kind's box, on the box's floor or hanging from its top."""
    low, high = part.vertices["position"].min(axis=0), part.vertices["position"].max(axis=0)
    scale = 1 / ((high - low) / kind.size).max()
    bottom = high[1] - kind.size[1] / scale if kind in HANGING else low[1]
    foot = ((low[0] + high[0]) / 2, bottom, (low[2] + high[2]) / 2)
    part = transform(part, scale * np.eye(3), -scale * np.array(foot))
    whole = [Piece(part, simplified(part, DISTANCES[kind.bulk][:1])[0], np.eye(3, 4), material=None)]
    return Design(whole, whole)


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
