"""Finds the polygons round sprites, and prints them as a table or as JSON."""

import json
from pathlib import Path
from typing import Any

import numpy as np

from vkcity.app.tables import print_table
from vkcity.errors import InputError
from vkcity.formats import pictures, sprite_previews
from vkcity.formats.outputs import check_output
from vkcity.formats.sprites import read_sprite
from vkcity.geometry.trimming.report import describe
from vkcity.geometry.trimming.sprites import Grid, checked_vertices


def trim_sprites(
    files: list[Path],
    vertices: int,
    grid: Grid,
    threshold: float,
    mip: int,
    as_json: bool,
    preview: Path | None,
) -> None:
    vertices = checked_vertices(vertices)
    if preview:
        check_output(preview, pictures.PICTURE_SUFFIXES, taken=files)
    reports, panels = [], []
    for path in files:
        sprite = read_sprite(path)
        try:
            reports.append({"file": str(path), **describe(sprite, vertices, threshold, grid, mip)})
        except InputError as error:
            raise InputError(f"{path}: {error}") from None
        if preview:
            polygons = [np.reshape(frame["polygon"], (-1, 2)) for frame in reports[-1]["frames"]]
            panels.append(sprite_previews.preview(sprite, grid, polygons))
    if preview:
        pictures.write_picture(preview, sprite_previews.contact_sheet(panels))
    if as_json:
        print(json.dumps({"vertices": vertices, "sprites": reports}))
    else:
        _print_areas(reports, vertices)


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
