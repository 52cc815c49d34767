"""An area of terrain as glTF, from the kernels that mesh it for drawing."""

import math
from collections.abc import Iterator
from contextlib import closing
from itertools import islice, product
from typing import cast

import numpy as np

from vkcity.errors import InputError
from vkcity.export.assembly import GltfAssembly
from vkcity.export.towns import DISTANCES, within
from vkcity.export.triangles import Area
from vkcity.formats.gltf import Gltf
from vkcity.gpu.device import Device, lock
from vkcity.gpu.transfer import download
from vkcity.model.instances import Batch, Level, place
from vkcity.model.meshes import MESH, VERTEX, Meshes
from vkcity.render.features.terrain.mesher import MOST_BRICKS, ChunkMesher
from vkcity.render.layouts import GPU_MESH
from vkcity.render.page import Page
from vkcity.world.sources.terrain import TerrainSource
from vkcity.world.terrain.chunks import CHUNK_CELLS, Chunk, Recipe, bounds, recipes
from vkcity.world.terrain.field import Field
from vkcity.world.terrain.octree import FINEST_CELL, FLOOR
from vkcity.world.world import World

USUAL_AREA = Area(-250, -250, 250, 250)
MOST_CHUNKS = 250_000
CHUNKS_AT_ONCE = 1_024
BRICKS_A_PAGE = 256


def add_terrain(
    gltf: Gltf, world: World, device: Device, area: Area | None, resolution: int, detail: str | None
) -> str:
    """`resolution` counts the cells along the area's longer side. Returns a summary for the user."""
    source = cast(TerrainSource, world.source)
    area = area or USUAL_AREA
    cell = max(max(area.east - area.west, area.south - area.north) / resolution, FINEST_CELL)
    assembly = GltfAssembly(gltf, source.materials, DISTANCES[detail or "fine"], area)
    found = list(_recipes(source.field, area, cell))
    if not found:
        raise InputError("The terrain has no surface in that area.")
    step = BRICKS_A_PAGE // len(source.field.solids)
    assembly.add([_meshed(device, found[first : first + step]) for first in range(0, len(found), step)])
    for batches in source.tiles():
        assembly.add([within(batch, area, np.zeros(0, np.uint32)) for batch in batches])
    assembly.add_objects(world.objects, area.holds_middles)
    return f"terrain in cells of {cell:.2g} m"


def _recipes(field: Field, area: Area, cell: float) -> Iterator[Recipe]:
    side = CHUNK_CELLS * cell
    bottom = FLOOR - math.ceil((FLOOR + field.top) / side) * side
    spans = (area.west, area.east), (bottom, field.top), (area.north, area.south)
    if math.prod(math.ceil((end - start) / side) for start, end in spans) > MOST_CHUNKS:
        raise InputError(f"That is more than {MOST_CHUNKS:,} chunks of terrain. Try a lower --resolution.")
    corners = product(*(np.arange(*span, side).tolist() for span in spans))
    while chunks := [Chunk((x, y, z), cell) for x, y, z in islice(corners, CHUNKS_AT_ONCE)]:
        yield from recipes(field, chunks)


def _meshed(device: Device, chosen: list[Recipe]) -> Batch:
    step, numbers = MOST_BRICKS // max(len(recipe.pieces) for recipe in chosen), []
    with lock, closing(Page(device, 1)) as page, closing(ChunkMesher(page, shaded=False)) as mesher:
        for first in range(0, len(chosen), step):
            mesher.finish(job := mesher.start(chosen[first : first + step], drop_buried=True))
            numbers += [brick.mesh for bricks in job.bricks for brick in bricks]
        table = download(page.meshes.buffer, GPU_MESH)[list(MESH.fields or ())].astype(MESH)
        meshes = Meshes(
            download(page.vertices.buffer, VERTEX), download(page.indices.buffer, np.uint32), table
        )
    low, high = bounds([recipe.chunk for recipe in chosen for _ in recipe.pieces])
    labels = [piece.solid.label for recipe in chosen for piece in recipe.pieces]
    instances = place(low + (high - low) * (0.5, 0, 0.5), size=high - low, mesh=numbers, label=labels)
    return Batch(instances, [Level(meshes)])
