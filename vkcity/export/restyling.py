"""A scene's own materials on exported triangles."""

import numpy as np

from vkcity.arrays import Floats, normalised
from vkcity.export.triangles import FLAGS, NORMAL, POSITION, UV, Triangles, pattern_of
from vkcity.model.colours import WHITE
from vkcity.model.material_table import MaterialTable, Replaces
from vkcity.model.materials import ROAD_PAINT_COLOUR, WINDOWS, Pattern, pack_material, without_markings

ROAD_PAINT = int(pack_material(Pattern.ASPHALT, ROAD_PAINT_COLOUR))
LEVEL, LEVEL_TILES = 0.7, 0.995  # A face whose normal points up by more is mapped by x and z.


def restyle(triangles: Triangles, table: MaterialTable) -> None:
    """In place. A wall's uv belongs to its windows, so it gets only its material's mean colour."""
    corners, materials, _, tints = triangles
    plain = materials & ~FLAGS
    is_spared = np.isin(plain, [*table.facades, ROAD_PAINT])
    for pattern in set(table.restyled):
        row, own = table.rows[pattern], (pattern_of(materials) == pattern) & ~is_spared
        has_colour = row.replaces >= Replaces.COLOUR
        if pattern not in WINDOWS:
            tints[own] = WHITE if has_colour else without_markings(materials[own]) & WHITE
            materials[own] = pack_material(Pattern.TABLE, pattern)
            if row.textures:
                metres = _projected(corners[own], LEVEL_TILES if pattern == Pattern.ROOF_TILES else LEVEL)
                corners[own, UV] = metres @ row.textures[0].matrix[:, :2].T
        elif has_colour:
            materials[own] = materials[own] & ~np.uint32(WHITE) | row.mean_colour


def _projected(corners: Floats, level: float) -> Floats:
    """Metres along x and z, or along a slope and down it."""
    points, normals = corners[:, POSITION], normalised(corners[:, NORMAL])
    sines = np.hypot(normals[:, 0], normals[:, 2]).clip(1e-6)
    along = points[:, 0] * normals[:, 2] - points[:, 2] * normals[:, 0]
    sloping = np.column_stack([along, -points[:, 1]]) / sines[:, None]
    return np.where(np.abs(normals[:, 1:2]) > level, points[:, ::2], sloping)
