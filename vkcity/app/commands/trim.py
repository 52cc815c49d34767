"""`vkcity trim`."""

import json
import re
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from typer import Argument, Option

from vkcity.app.commands.tables import print_table
from vkcity.errors import InputError
from vkcity.formats.outputs import check_output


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
    from vkcity.formats import pictures, sprite_previews
    from vkcity.formats.sprites import read_sprite
    from vkcity.geometry.trimming.report import describe
    from vkcity.geometry.trimming.sprites import checked_vertices

    vertices, cells = checked_vertices(vertices), _parse_grid(grid)
    if preview:
        check_output(preview, pictures.PICTURE_SUFFIXES, taken=sprites)
    reports, panels = [], []
    for path in sprites:
        sprite = read_sprite(path)
        try:
            reports.append({"file": str(path), **describe(sprite, vertices, threshold, cells, mip)})
        except InputError as error:
            raise InputError(f"{path}: {error}") from None
        if preview:
            polygons = [np.reshape(frame["polygon"], (-1, 2)) for frame in reports[-1]["frames"]]
            panels.append(sprite_previews.preview(sprite, cells, polygons))
    if preview:
        pictures.write_picture(preview, sprite_previews.contact_sheet(panels))
    if as_json:
        print(json.dumps({"vertices": vertices, "sprites": reports}))
    else:
        _print_areas(reports, vertices)


def _parse_grid(text: str) -> tuple[int, int]:
    match = re.fullmatch(r"\s*(\d{1,9})\s*[xX\u00d7,]\s*(\d{1,9})\s*", text)
    if not match:
        raise InputError(f"--grid must be columns by rows, such as 4x2, not {text!r}.")
    return int(match[1]), int(match[2])


def _print_areas(reports: list[dict[str, Any]], vertices: int) -> None:
    names = [f"{name}-gon" if name.isdigit() else name for name in reports[0]["areas"]]
    rows = [[report["file"], *map(_percent, report["areas"].values())] for report in reports]
    print_table(rows, ["sprite", *names], numeric=True)
    if any(None in report["areas"].values() for report in reports):
        print("none: no triangle fits inside the tile. The fewest vertices that do is 4.")
    for report in reports:
        for note in _notes(report, vertices):
            print(f"{report['file']}: {note}")


def _percent(share: float | None) -> str:
    return "none" if share is None else f"{share:.1%}"


def _notes(report: dict[str, Any], vertices: int) -> list[str]:
    notes, frames = [], report["frames"]
    if report["visible_by"] == "brightness":
        notes.append("it has no transparency, so black counts as empty.")
    if not report["areas"]["hull"]:
        notes.append("no texel is above the threshold, so there is nothing to draw.")
    elif len(frames) > 1:
        mean = sum(frame["area"] for frame in frames) / len(frames)
        notes.append(
            f"the table's polygons fit all {len(frames)} frames. "
            f"With {vertices} vertices of its own, the mean frame takes {mean:.1%}."
        )
    return notes
