"""What rays need to pass through the holes of a cut-out or blended material, as the camera does.

Spheres, and rays that glass stops, meet the whole sheet: a net stops a walker, and a grating bears one.
"""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from vkcity.arrays import Records
from vkcity.model.colours import TINT_OPAQUE, WHITE, vertex_tints
from vkcity.model.material_table import MaterialTable, Needs
from vkcity.model.textures import Picture
from vkcity.query.records import CUT_OUT


def cut_outs(corners: Records, table: MaterialTable) -> tuple[Records, NDArray[np.uint8]]:
    """A CUT_OUT for each row of three VERTEXes, and the alphas that they and all earlier ones refer to."""
    textures = (row.colour_texture for row in table.rows if row.shown_from)
    alphas, firsts = _alphas(tuple(dict.fromkeys(each.picture for each in textures if each)))
    records, packed = np.zeros(len(corners), CUT_OUT), corners["material"][:, 0]
    records["alpha"], records["size"] = (vertex_tints(corners) >> 24) / TINT_OPAQUE, 1
    holed = np.flatnonzero(table.needs_of(packed) & Needs.HOLES)
    holed = holed[np.argsort(packed[holed], kind="stable")]
    rows, starts = np.unique(packed[holed], return_index=True)
    for row, own in zip(rows.tolist(), np.split(holed, starts)[1:], strict=True):
        material = table.rows[row & WHITE]
        records["shown_from"][own] = material.shown_from
        if material.shown_from and (texture := material.colour_texture):
            size, matrix = texture.picture.pixels.shape[1::-1], texture.matrix
            records["texel"][own] = (corners["uv"][own] @ matrix[:, :2].T + matrix[:, 2]) * size
            records["first"][own], records["size"][own] = firsts[texture.picture], size
            records["wrap"][own], records["nearest"][own] = texture.wrap, texture.nearest
    return records, alphas


@lru_cache(2)  # A world has many indexes, and they share one copy.
def _alphas(pictures: tuple[Picture, ...]) -> tuple[NDArray[np.uint8], dict[Picture, int]]:
    """One opaque texel and then each picture's alphas, row after row, and where each picture starts."""
    parts = [np.full(1, 255, np.uint8), *(each.pixels[..., 3].ravel() for each in pictures)]
    firsts = np.cumsum([len(part) for part in parts[:-1]], dtype=np.int64).tolist()
    return np.concatenate(parts), dict(zip(pictures, firsts, strict=True))
