"""Poses in a table with a header, as people type them or spreadsheets save them."""

import csv
import io
import math
import re
from itertools import islice
from pathlib import Path

from vkcity.errors import InputError
from vkcity.formats.datasets.cameras import Pose
from vkcity.formats.datasets.folder import MOST_FRAMES
from vkcity.scene.camera import UP, Camera

EYE, TARGET, UPWARD = ([prefix + axis for axis in "xyz"] for prefix in ("eye_", "target_", "up_"))
COLUMNS = {name.replace("_", ""): name for name in (*EYE, *TARGET, *UPWARD, "fov", "time")}
COLUMNS |= dict(zip("xyz", EYE, strict=True))
DELIMITERS = ",;\t| "
HEADER_WITHIN = 50  # Lines.
USUAL_FOV = 60.0
REMARK = re.compile(r"#(?![A-Z/0]+[!?]|N/A)|(?i:(grand )?total|sum)\W*$")  # But not a spreadsheet's #REF!.
UNITS = r"\s*(m|s|deg|degrees|°)"
GROUPED = r"[-+]?[1-9]\d{0,2},\d{3}"
CLEARLY_GROUPED = r"[-+]?\d{1,3}([,.\s'])\d{3}(?:\1\d{3})*(?!\1)[.,]\d+"


def read_table(path: Path, text: str, time: float) -> list[Pose]:
    poses: list[Pose] = []
    try:
        delimiter, first, header = _find_header(path, text)
        rows = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
        for row in islice(rows, first + 1, None):
            if not "".join(row).strip() or REMARK.match(row[0]) or _names(row) == header:
                continue
            try:
                poses.append(_pose(header, row, time))
            except InputError as error:
                raise InputError(f"In {path}, line {rows.line_num}: {error}") from None
            if len(poses) > MOST_FRAMES:
                break
    except csv.Error as error:
        raise InputError(f"{path} is not a table: {error}.") from None
    return poses


def _find_header(path: Path, text: str) -> tuple[str, int, list[str]]:
    for delimiter in DELIMITERS:
        rows = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
        for number, names in enumerate(map(_names, islice(rows, HEADER_WITHIN))):
            if {*EYE, *TARGET} <= set(names):
                if twice := [name for name in names if name and names.count(name) > 1]:
                    raise InputError(f"{path} has two columns for {twice[0]}.")
                return delimiter, number, names
    raise InputError(f"{path} needs a header with the columns {', '.join(EYE + TARGET)}.")


def _names(row: list[str]) -> list[str]:
    """Whatever their case, spacing and unit. Other columns get no name."""
    return [COLUMNS.get(re.sub(rf"[(\[]{UNITS}[)\]]|[\W_]", "", cell.lower()), "") for cell in row]


def _pose(header: list[str], row: list[str], time: float) -> Pose:
    if "".join(row[len(header) :]).strip():
        raise InputError(
            f"It has {len(row)} values under {len(header)} columns. Write decimals with a point."
        )
    cells = {name: cell.strip() for name, cell in zip(header, row, strict=False) if name and cell.strip()}
    values = {name: _number(name, cell) for name, cell in cells.items()}
    needed = EYE + TARGET + (UPWARD if values.keys() & UPWARD else [])
    if empty := [name for name in needed if name not in values]:
        raise InputError(f"{empty[0]} is empty.")
    values = dict(zip(UPWARD, UP, strict=True)) | values
    eye, target, up = ((values[x], values[y], values[z]) for x, y, z in (EYE, TARGET, UPWARD))
    return Pose(Camera(eye, target, values.get("fov", USUAL_FOV), up), values.get("time", time))


def _number(name: str, cell: str) -> float:
    text = re.sub(f"{UNITS}$", "", re.sub(r"(?<=\d)\s(?=\d{3}\b)", "", cell)).replace("\N{MINUS SIGN}", "-")
    if re.fullmatch(GROUPED, text):
        raise InputError(
            f"{name} is {cell!r}, whose comma may mark thousands or decimals. Use a point or nothing."
        )
    if grouped := re.fullmatch(CLEARLY_GROUPED, text):
        text = text.replace(grouped[1], "")
    try:
        number = float(text.replace(",", "."))
    except ValueError:
        number = math.nan
    if not math.isfinite(number):
        raise InputError(f"{name} must be a number, not {cell!r}.")
    return number
