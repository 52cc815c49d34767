"""A city, an area of it, or one building with its interior."""

from dataclasses import replace
from typing import cast

import numpy as np
import shapely
from numpy.typing import NDArray

from vkcity.errors import InputError
from vkcity.export.assembly import PROPS, GltfAssembly
from vkcity.export.triangles import Area
from vkcity.formats.gltf import Gltf
from vkcity.model.instances import Batch
from vkcity.model.materials import Label
from vkcity.model.polygons import spread
from vkcity.scene.keys import match_choice
from vkcity.world.buildings.batching import building_batches
from vkcity.world.buildings.chunks import BuildingChunk
from vkcity.world.buildings.records import STREET_DOOR_PART, Buildings, id_of_door
from vkcity.world.buildings.selection import select
from vkcity.world.furnishing.kinds import Kind
from vkcity.world.objects.enclosures import Enclosure
from vkcity.world.sources.city import CitySource

DISTANCES = {"fine": 0.0, "coarse": 290.0}  # Instances get the detail that they show from this many metres.
MOST_BUILDINGS = {"fine": 15_000, "coarse": 100_000}
USUALLY_FINE = 2_000  # Buildings.
KINDS = {kind.value: kind.name.lower() for kind in Kind}
SEARCHED = 1_000.0  # Metres round a point, in a city that is made by tile.
MARGIN = 60.0  # Metres of ground round a whole city.


def detail_for(buildings: int, detail: str | None) -> str:
    detail = detail or ("fine" if buildings <= USUALLY_FINE else "coarse")
    if buildings > MOST_BUILDINGS[detail]:
        raise InputError(
            f"That is {buildings:,} buildings, and an export holds {MOST_BUILDINGS['fine']:,} in fine "
            f"detail or {MOST_BUILDINGS['coarse']:,} in coarse. Choose a part with --area."
        )
    return detail


def add_town(gltf: Gltf, city: CitySource, area: Area | None, detail: str | None) -> str:
    """Add the buildings and props whose middles are in an area, and its ground. Returns a summary."""
    buildings, tiles = city.excerpt(area)
    points = (buildings or city.buildings).outlines.points
    whole = Area(*(points.min(axis=0) - MARGIN), *(points.max(axis=0) + MARGIN))
    area, is_cut = area or whole, area is not None
    if not buildings or not len(ids := buildings.records["id"][area.holds(_middles(buildings))]):
        raise InputError(
            f"No building is in that area. There are some within {','.join(f'{x:.0f}' for x in whole)}."
        )
    detail = detail_for(len(ids), detail)
    feature = city.feature if city.scene.city.footprints else None
    apart = detail == "fine" or (feature is not None and len(ids) <= MOST_BUILDINGS["fine"])
    assembly = GltfAssembly(gltf, city.materials, DISTANCES[detail], area, apart, feature)
    for batches in tiles:
        assembly.add([within(batch, area, np.maximum(ids, 1)) for batch in batches])
    objects = assembly.add_objects(city.objects, area.holds_middles if is_cut else None)
    also = f" and {len(objects):,} of your objects" if objects else ""
    return f"{len(ids):,} buildings{also} in {detail} detail"


def within(batch: Batch, area: Area, buildings: NDArray[np.uint32]) -> Batch:
    """Street doors go with their buildings, and into the same mesh."""
    instances = batch.instances
    if (instances["part"] == STREET_DOOR_PART).any():
        _, doors, owners = np.intersect1d(instances["id"], id_of_door(buildings), return_indices=True)
        kept = instances[doors]
        kept["id"], kept["label"] = buildings[owners], Label.BUILDING
        return replace(batch, instances=kept)
    reach = np.where(np.isin(instances["label"], PROPS), 0, np.hypot(*instances["size"][:, ::2].T) / 2)
    is_near = area.holds(instances["position"][:, ::2], reach)
    is_built = instances["label"] == Label.BUILDING
    is_kept = np.where(is_built, np.isin(instances["id"], buildings), is_near)
    return replace(batch, instances=instances.compress(is_kept))


def find_building(city: CitySource, text: str) -> int:
    """The number of the building that has this id, or is nearest to X,Z or to this view's eye."""
    if text.isdecimal() and (found := city.number_of(int(text[:20]))) is not None:
        return found
    try:
        view = match_choice(text, city.view_names(city.scene))
        x, z = city.view(view).eye[::2] if view else map(float, text.split(","))
    except ValueError:
        x = z = np.nan
    if not np.isfinite((x, z)).all():
        raise InputError(
            f"--building takes a building's id, such as {city.buildings.records['id'][0]}, a point X,Z, "
            f"or a view ({', '.join(city.view_names(city.scene))}), not {text!r}."
        )
    near = city.chunks.around(x, city.level, z, SEARCHED)
    return min(_nearest(chunk, x, z) for chunk in near or [city.chunk])[1]


def _nearest(chunk: BuildingChunk, x: float, z: float) -> tuple[float, int]:
    outlines = chunk.buildings.outlines
    rings = shapely.linearrings(outlines.points, indices=spread(np.diff(outlines.ring_starts))[0])
    shapes = shapely.polygons(np.asarray(rings), indices=spread(np.diff(outlines.polygon_starts))[0])
    gaps = shapely.distance(shapes, shapely.Point(x, z))
    return gaps.min(), int(chunk.numbers[chunk.buildings.shapes["building"][gaps.argmin()]])


def add_building(gltf: Gltf, city: CitySource, building: int) -> str:
    """Add one building, with a node for each floor so that its outside can be hidden. Returns a summary."""
    assembly, interiors = GltfAssembly(gltf, city.materials), city.interiors
    chunk, index = cast(tuple[BuildingChunk, int], city.chunks.find(building))
    alone = select(chunk.buildings, np.array([index]))
    outside = [batch for tile in building_batches(alone) for batch in tile]
    numbers, nodes = list(interiors.plan(building).floors) if interiors else [], []
    if interiors and numbers:
        envelope, above = interiors.envelope(building), [number for number in numbers if number >= 0]
        replaced = envelope.replaced_parts(above)
        kept = (batch.instances[~np.isin(batch.instances["part"], replaced)] for batch in outside)
        outside = [replace(batch, instances=own) for batch, own in zip(outside, kept, strict=True)]
        outside += envelope.outside(above)
        for number in numbers:
            floor = interiors.floor(building, number)
            assembly.names |= {id_: KINDS[kind] for id_, kind in floor.objects[["id", "kind"]].tolist()}
            batches = floor.structure() + floor.outer_walls() + floor.doors() + floor.furniture()
            nodes.append(gltf.node(f"floor {number}", children=assembly.add(batches)))
    if objects := assembly.add_objects(city.objects, Enclosure(chunk.buildings, index).holds):
        nodes.append(gltf.node("objects", children=objects))
    name = f"building {(instance := int(alone.records['id'][0]))}"
    gltf.node(
        name,
        children=[gltf.node("outside", children=assembly.add(outside)), *nodes],
        extras=city.feature(instance),
    )
    return f"{name}, with {len(numbers):,} floors and {len(assembly.names):,} objects"


def _middles(buildings: Buildings) -> NDArray[np.float64]:
    owners = buildings.shapes["building"][buildings.outlines.owner]
    sums = [np.bincount(owners, axis) for axis in buildings.outlines.points.T]
    return np.column_stack(sums) / np.bincount(owners)[:, None]
