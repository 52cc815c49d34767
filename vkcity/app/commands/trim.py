"""`vkcity trim`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from vkcity.app.commands import options
from vkcity.errors import InputError


def trim(
    sprites: Annotated[list[Path], Argument(metavar="SPRITE...", help="PNG files.")],
    vertices: Annotated[
        int, Option("--vertices", metavar="N", help="The most corners that a polygon has, 3 to 16.")
    ] = 8,
    grid: Annotated[str, Option("--grid", metavar="CxR", help="An atlas's columns and rows.")] = "1x1",
    threshold: Annotated[
        float, Option("--threshold", metavar="LEVEL", help="Alpha up to this, of 255, counts as empty.")
    ] = 0,
    mip: Annotated[int, Option("--mip", metavar="LEVEL", help="The coarsest mip level to be safe for.")] = 0,
    as_json: Annotated[bool, Option("--json", help="Print the polygons as JSON, and nothing else.")] = False,
    preview: Annotated[
        Path | None, Option("--preview", metavar="FILE", help="Draw the polygons over the sprites.")
    ] = None,
) -> None:
    """Find small polygons round particle sprites. Needs no GPU."""
    if not (cells := options.parse_pair(grid)):
        raise InputError(f"--grid must be columns by rows, such as 4x2, not {grid!r}.")
    from vkcity.app.tasks.trim import trim_sprites

    trim_sprites(sprites, vertices, cells, threshold, mip, as_json, preview)
