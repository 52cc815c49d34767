"""What of a city can shade an area of its ground, and which of that ground lies under buildings."""

from collections.abc import Iterable, Iterator

import numpy as np

from vkcity.arrays import Mask
from vkcity.formats.rasters import Grid
from vkcity.model.instances import Batch, Layer, Level, meshes_at
from vkcity.model.materials import Label
from vkcity.world.buildings.records import Buildings

# Things take the detail that they show from so many cells away, or from this share of a small area's side.
CELLS_AWAY, SIDE_SHARE = 100.0, 0.2
FARTHEST_DETAIL = 280.0  # Metres. Beyond it, buildings would lose their shapes.
CLUTTER = (Label.VEGETATION, Label.CAR, Label.STREET_FURNITURE)


def shadeless(is_map: bool, bare: bool) -> list[Label]:
    """What casts no shade.

    The ground under water gets the sun of its surface. A real place's parked cars are all invented.
    """
    return [Label.WATER, *(CLUTTER if bare else [Label.CAR] if is_map else [])]


def casters(batches: Iterable[Batch], grid: Grid, lowest: float, left_out: list[Label]) -> Iterator[Batch]:
    """All that the camera could see and that rises above `lowest`, at one level of detail."""
    distance = min(grid.cell * min(CELLS_AWAY, SIDE_SHARE * max(grid.shape)), FARTHEST_DETAIL)
    for batch in batches:
        if Layer.SOLID in batch.layers and (meshes := meshes_at(batch, distance)):
            instances = batch.instances
            is_tilted = instances["rotation"][:, ::2].any(axis=1)
            is_high = is_tilted | (instances["position"][:, 1] + instances["size"][:, 1] > lowest)
            if (kept := is_high & ~np.isin(instances["label"], left_out)).any():
                yield Batch(instances[kept], [Level(meshes)], Layer.CASTER)


def built_on(buildings: Buildings, grid: Grid) -> Mask:
    """Rows x columns: the cells whose middles are in a building. Passages and overhangs leave them open."""
    import shapely  # Slow to import, for the start-up of `from vkcity import *`.

    x, z = grid.x, grid.z
    footprints = buildings.outlines.take(np.flatnonzero(buildings.is_grounded)).to_shapely()
    bounds, covered = shapely.bounds(footprints), np.zeros(grid.shape, bool)
    columns, rows = np.searchsorted(x, bounds[:, ::2]), np.searchsorted(z, bounds[:, 1::2])
    for number in np.flatnonzero(np.diff(columns) * np.diff(rows)):
        across, down = slice(*columns[number]), slice(*rows[number])
        covered[down, across] |= shapely.contains_xy(footprints[number], x[across], z[down, None])
    return covered
