"""Poses in a table with a header, as people type them or spreadsheets save them."""

import csv
import io
import math
import re
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from vkcity.errors import InputError
from vkcity.formats.datasets import MOST_FRAMES
from vkcity.formats.datasets.cameras import USUAL_FOV, Pose
from vkcity.scene.camera import Camera, Point

EYE, TARGET, UPWARD = ([prefix + axis for axis in "xyz"] for prefix in ("eye_", "target_", "up_"))
NEEDED = EYE + TARGET
SPELLINGS = {name.replace("_", ""): name for name in (*NEEDED, *UPWARD)} | dict(zip("xyz", EYE, strict=True))
SPELLINGS |= dict.fromkeys(("fov", "fovy", "yfov", "vfov", "verticalfov", "fieldofview"), "fov")
SPELLINGS |= dict.fromkeys(("time", "t"), "time")

# In metres, degrees and seconds.
LENGTHS = dict.fromkeys(("m", "metres", "meters"), 1.0) | {"mm": 1e-3, "cm": 1e-2, "km": 1e3, "ft": 0.3048}
ANGLES = dict.fromkeys(("deg", "degrees", "°"), 1.0) | dict.fromkeys(("rad", "radians"), math.degrees(1))
DURATIONS = dict.fromkeys(("s", "sec", "secs", "seconds"), 1.0) | {"ms": 1e-3, "min": 60.0}
UNITS = dict.fromkeys(NEEDED + UPWARD, LENGTHS) | {"fov": ANGLES, "time": DURATIONS}

# A column whose heading has one of these words would change the picture, so it may not be ignored.
CAMERA_WORDS = re.compile(
    r"\b(\w*fov\w*|field of view|angle|focal\w*|fl|[fc] ?[xy]|[kp] ?\d|lens|zoom|aspect|width|height"
    r"|resolution|exposure|time\w*|sec(ond)?s?|hour\w*|hrs?|clock|weather|yaw|pitch|roll|tilt|pan|heading"
    r"|bearing|azimuth|rot(ation)?|r[xyz]|q ?[wxyz]|quat\w*"
    r"|(eye|target|up|look ?(at)?|dir(ection)?|forward) ?[xyz])(deg\w*|rad\w*)?\b"
)
STARTS_AS_NUMBER = re.compile(r"[-+\N{MINUS SIGN}]?[.,]?\d")
DELIMITERS = ",;\t| "
HEADER_WITHIN = 50  # Lines.
GROUPED = r"[-+]?[1-9]\d{0,2},\d{3}"
CLEARLY_GROUPED = r"[-+]?\d{1,3}([,.\s'])\d{3}(?:\1\d{3})*(?!\1)[.,]\d+"


class Column(NamedTuple):
    heading: str
    name: str = ""  # One of UNITS, if the column is read.
    scale: float = 1.0
    is_refused: bool = False


def read_table(path: Path, text: str, time: float, up: Point) -> list[Pose] | None:
    """The table's poses, or None if it has no header. `time` and `up` are defaults for its rows."""
    poses: list[Pose] = []
    try:
        if not (found := _find_header(path, text)):
            return None
        delimiter, first, header = found
        rows = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
        for row in islice(rows, first + 1, None):
            # In a space-separated table, the "#" with which NumPy begins a header is not a column.
            is_marked = delimiter == " " and header[0].heading == "#" and len(_filled(row)) < len(header)
            try:
                if pose := _pose(header[is_marked:], _filled(row), time, up):
                    poses.append(pose)
            except InputError as error:
                raise InputError(f"In {path}, line {rows.line_num}: {error}") from None
            if len(poses) > MOST_FRAMES:
                break
    except csv.Error as error:
        raise InputError(f"{path} is not a table: {error}.") from None
    return poses


def _find_header(path: Path, text: str) -> tuple[str, int, list[Column]] | None:
    for delimiter in DELIMITERS:
        rows = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
        for number, row in enumerate(islice(rows, HEADER_WITHIN)):
            header = list(map(_column, _filled(row)))
            if {*NEEDED} <= {*(names := [column.name for column in header])}:
                if twice := [name for name in names if name and names.count(name) > 1]:
                    raise InputError(f"{path} has two columns for {twice[0]}.")
                return delimiter, number, header
    return None


def _filled(row: list[str]) -> list[str]:
    """A row's stripped cells, without trailing empty ones."""
    cells = [cell.strip() for cell in row]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def _column(heading: str) -> Column:
    """Recognise a heading in any case and spacing, with or without a unit after it."""
    words = re.findall(r"[^\W_]+|°", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", heading).lower())
    if name := SPELLINGS.get("".join(words)):
        return Column(heading, name)
    if (name := SPELLINGS.get("".join(words[:-1]))) and words[-1] in UNITS[name]:
        return Column(heading, name, UNITS[name][words[-1]])
    return Column(heading, is_refused=bool(name or CAMERA_WORDS.search(" ".join(words))))


def _pose(header: list[Column], row: list[str], time: float, up: Point) -> Pose | None:
    """A row's pose, or None for an empty row, a line of text or a repeated header."""
    cells = {column: cell for column, cell in zip(header, row, strict=False) if cell}
    own = {column.name: cell for column, cell in cells.items() if column.name}
    if not any(map(STARTS_AS_NUMBER.match, own.values())):
        is_header = all(cell == column.heading for column, cell in cells.items())
        if is_header or row[0] == "#" or row[0].startswith("# ") or not own.keys() >= {*NEEDED}:
            return None
    if len(row) > len(header):
        raise InputError(
            f"It has {len(row)} values under {len(header)} columns. Write decimals with a point."
        )
    if refused := [column.heading for column in cells if column.is_refused]:
        advice = " Set the hour for all frames with --set sky.hour=H." * ("hour" in "".join(refused).lower())
        raise InputError(
            f"vkcity cannot use {', '.join(map(repr, refused))}. Remove or rename each such column. Those "
            f"that it reads are {', '.join(NEEDED)}, up_x to up_z, fov (vertical) and time.{advice}"
        )
    values = {column.name: _number(column, cell) for column, cell in cells.items() if column.name}
    needed = NEEDED + (UPWARD if values.keys() & UPWARD else [])
    if empty := [name for name in needed if name not in values]:
        raise InputError(f"{empty[0]} is empty.")
    values = dict(zip(UPWARD, up, strict=True)) | values
    eye, target, up = ((values[x], values[y], values[z]) for x, y, z in (EYE, TARGET, UPWARD))
    return Pose(Camera(eye, target, values.get("fov", USUAL_FOV), up), values.get("time", time))


def _number(column: Column, cell: str) -> float:
    """A cell's value in metres, degrees or seconds. A unit in the cell overrides one in the heading."""
    text, scale = re.sub(r"(?<=\d)\s(?=\d{3}\b)", "", cell).replace("\N{MINUS SIGN}", "-"), column.scale
    if (unit := re.search(r"(?<=[\d.])\s*([a-z°]+)$", text)) and unit[1] in UNITS[column.name]:
        text, scale = text[: unit.start()], UNITS[column.name][unit[1]]
    if re.fullmatch(GROUPED, text):
        raise InputError(
            f"{column.name} is {cell!r}, whose comma may mark thousands or decimals. Use a point or nothing."
        )
    if grouped := re.fullmatch(CLEARLY_GROUPED, text):
        text = text.replace(grouped[1], "")
    try:
        number = float(text.replace(",", ".")) * scale
    except ValueError:
        number = math.nan
    if not math.isfinite(number):
        raise InputError(f"{column.name} must be a number, not {cell!r}.")
    return number
