"""All that `vkcity trim` says about one sprite, as plain data that an engine can load."""

from typing import Any

from vkcity.formats.sprites import Sprite
from vkcity.geometry.trimming.enclosing import NoFitError, enclose
from vkcity.geometry.trimming.hulls import Polygon, area, bounding_rectangle
from vkcity.geometry.trimming.sprites import FEWEST_VERTICES, Grid, find_outlines, tiles

ALWAYS_COMPARED = 8  # Areas are given for each count up to this one, or to the one asked for.


def describe(sprite: Sprite, vertices: int, threshold: float, grid: Grid, mip: int) -> dict[str, Any]:
    """The report. Areas are fractions of one tile. The polygon outside `frames` fits every frame."""
    outlines = find_outlines(sprite, threshold, grid, mip)
    counts = range(FEWEST_VERTICES, max(vertices, ALWAYS_COMPARED) + 1)
    width, height = sprite.size
    frames = []
    for hull, ((left, right), (top, bottom)) in zip(outlines.frames, tiles(sprite.size, grid), strict=True):
        tile = [left / width, top / height, right / width, bottom / height]
        frames.append({"tile": tile, **_shape(enclose(hull, vertices))})
    return {
        "size": list(sprite.size),
        "grid": list(grid),
        "visible_by": "alpha" if sprite.has_alpha else "brightness",
        "threshold": threshold,
        "mip": mip,
        **_shape(_enclosed(outlines.shared, vertices)),
        "areas": {
            "quad": 1.0,
            "rectangle": area(bounding_rectangle(outlines.shared)),
            **{str(count): _shape(_enclosed(outlines.shared, count))["area"] for count in counts},
            "hull": area(outlines.shared),
        },
        "frames": frames,
    }


def _enclosed(hull: Polygon, vertices: int) -> Polygon | None:
    try:
        return enclose(hull, vertices)
    except NoFitError:
        return None


def _shape(polygon: Polygon | None) -> dict[str, Any]:
    if polygon is None:
        return dict.fromkeys(("polygon", "indices", "area"))
    fan = [index for corner in range(1, len(polygon) - 1) for index in (0, corner, corner + 1)]
    return {"polygon": polygon.tolist(), "indices": fan, "area": area(polygon)}
