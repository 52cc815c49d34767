"""`sun_hours`: for how long the sun shines on each cell of a city's ground in one day."""

import math
from collections.abc import Sequence
from contextlib import closing
from itertools import chain, product

import numpy as np

from vkcity.arrays import Floats
from vkcity.errors import InputError
from vkcity.formats.rasters import Grid, check_cell
from vkcity.formats.sun_maps import SunMap
from vkcity.gpu.device import lock, open_device
from vkcity.gpu.graph import FrameGraph
from vkcity.render.gpu_scene import GpuScene
from vkcity.render.programs import load_shaders
from vkcity.render.sun_counter import SunCounter
from vkcity.scene.settings import Scene
from vkcity.sensors.sun_hours.casters import CLUTTER, built_on, casters, shadeless
from vkcity.world.ground.covers import KERB_HEIGHT
from vkcity.world.sources.choice import source_type
from vkcity.world.sources.city import CitySource
from vkcity.world.sources.tiled import TiledCity
from vkcity.world.sun.path import SunPath
from vkcity.world.world import World

LIFT = KERB_HEIGHT + 0.05  # Metres above the ground at which the sun is measured: just over any pavement.
STEP_HOURS = 0.1  # Between directions of the sun.
STEP_LIMITS = 48, 120  # How many there are in the shortest and the longest days.
MOMENTS = 8640  # The times in a day at which the sun is tested for being up.
MARGIN = 100.0  # Metres of ground round a whole town.
# In a city that is made by tile: the default area, its longest side, and the metres round it that shade it.
TILED_AREA, LONGEST_TILED, SHADING_REACH = (-500, -500, 500, 500), 4_000.0, 2_500.0
BLOCK = 1024  # Cells along the side of what one shadow map serves.
# A shadow map has this many texels for each cell, or for each metre of a larger one, within these sides.
TEXELS_A_CELL, MAP_SIDES = 4, (256, 2048)


def sun_hours(
    scene: Scene,
    area: Sequence[float] | None = None,
    cell: float | None = None,
    *,
    bare: bool = False,
    device: str | int | None = None,
    validate: bool = False,
    world: World | None = None,
) -> SunMap:
    """The hours of direct sun on the ground on `sky.date`, under a clear sky.

    `area` is two opposite corners (x, z, x, z), by default round the whole town. `cell` is in metres.
    `bare` leaves out trees, parked cars and street furniture. A map's parked cars never count. The world's
    objects do, unless `bare` leaves out their category.
    """
    grid = checked_grid(scene, area, cell)
    city = (world or World(scene)).source
    assert isinstance(city, CitySource)
    if grid is None:
        corners = city.buildings.outlines.points
        grid = Grid.over([*corners.min(axis=0) - MARGIN, *corners.max(axis=0) + MARGIN], cell)
    path = city.sun_path(scene.sky)
    suns, daylight = directions_by_day(path)
    counts = _count(city, grid, suns, bare, device, validate)
    hours = (counts * (daylight / max(len(suns), 1))).astype(np.float32)
    crs = city.georeference.crs if city.georeference else None
    return SunMap(hours, grid, path.day, daylight, crs, city.credit, bare)


def checked_grid(scene: Scene, area: Sequence[float] | None, cell: float | None) -> Grid | None:
    """The cells to map, or None for the whole town. It refuses what it can before any world is made."""
    if not isinstance(scene, Scene):
        raise InputError(f"sun_hours takes a scene from vkcity.load_scene, not {scene!r}.")
    if scene.planets or scene.terrain:
        raise InputError("Hours of sun are for a city or a map, not for terrain or planets.")
    check_cell(cell)
    if source_type(scene) is TiledCity:
        return Grid.over(TILED_AREA if area is None else area, cell, LONGEST_TILED)
    return None if area is None else Grid.over(area, cell)


def directions_by_day(path: SunPath) -> tuple[Floats, float]:
    """The sun's directions in the middles of equal steps while its centre is up, and those steps' hours."""
    suns = path.directions((np.arange(MOMENTS) + 0.5) * 24 / MOMENTS)
    risen = suns[suns[:, 1] > 0]
    hours = 24 * len(risen) / MOMENTS
    steps = min(int(np.clip(hours / STEP_HOURS, *STEP_LIMITS)), len(risen))
    return risen[((np.arange(steps) + 0.5) * len(risen) / steps).astype(int)], hours


def _count(
    city: CitySource, grid: Grid, suns: Floats, bare: bool, device: str | int | None, validate: bool
) -> Floats:
    """Rows x columns: from how many of the directions each cell is lit, or NaN under a building."""
    west, north, east, south = (np.array(grid.area) + SHADING_REACH * np.array([-1, -1, 1, 1])).tolist()
    buildings, tiles = city.excerpt((west, north, east, south))
    is_open = ~built_on(buildings, grid) if buildings else np.ones(grid.shape, bool)
    counts, (x, z) = np.where(is_open, 0.0, np.nan), np.meshgrid(grid.x, grid.z, copy=False)
    if not (len(suns) and is_open.any()):
        return counts
    blocks = [block for block in _blocks(grid) if is_open[block].any()]
    y = np.zeros(grid.shape)
    for block in blocks:
        y[block] = city.earthworks.height(x[block], z[block]) + LIFT
    batches = chain(chain.from_iterable(tiles), [city.hills.batch()] if city.hills else [])
    span = max(max(is_open[block].shape) for block in blocks)
    side = int(np.clip(TEXELS_A_CELL * span * max(grid.cell, 1), *MAP_SIDES))
    gpu, left_out = open_device(device, validate), shadeless(bool(city.map_summary), bare)
    with lock, closing(GpuScene(gpu, city.materials)) as held, FrameGraph(gpu, load_shaders()) as graph:
        lowest, objects = float(y[is_open].min()), city.objects.snapshot().batches()
        held.add("casters", casters(batches, grid, lowest, left_out))
        held.add("objects", casters(objects, grid, lowest, list(CLUTTER) if bare else []))
        held.commit()
        counter = SunCounter(graph, held.pages, max(int(is_open[block].sum()) for block in blocks), side)
        for block in blocks:
            points = np.column_stack([axis[block][is_open[block]] for axis in (x, y, z)])
            counts[block][is_open[block]] = counter.count(points, suns)
    if validate:
        gpu.check_validation()
    return counts


def _blocks(grid: Grid) -> list[tuple[slice, slice]]:
    """The rows and columns of the fewest equal blocks of at most BLOCK cells a side."""

    def cuts(count: int) -> list[slice]:
        step = math.ceil(count / math.ceil(count / BLOCK))
        return [slice(start, start + step) for start in range(0, count, step)]

    return list(product(cuts(grid.shape[0]), cuts(grid.shape[1])))
