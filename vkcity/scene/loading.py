"""Finds and reads scenes."""

import os
import re
import tomllib
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

import msgspec

from vkcity.errors import InputError
from vkcity.scene.keys import ANY_NAME, match_choice
from vkcity.scene.overrides import apply_overrides
from vkcity.scene.settings import PATH_KEYS, Scene
from vkcity.scene.validation import to_scene

MAX_SCENE_BYTES = 1 << 20
# A file of one of these kinds stands for a scene with that one key set.
KEY_FOR_SUFFIX = {
    **dict.fromkeys((".geojson", ".json", ".osm", ".pbf", ".gz", ".bz2"), "footprints"),
    # One feature to a line. Microsoft names such files .csv.
    **dict.fromkeys((".geojsonl", ".geojsons", ".geojsonseq", ".jsonl", ".ndjson", ".csv"), "footprints"),
    **dict.fromkeys((".shp", ".zip", ".gpkg", ".fgb", ".parquet", ".geoparquet", ".cityjson"), "footprints"),
    ".npy": "boxes",
}
_PACKAGE = Path(__file__).resolve().parents[1]
BUNDLED = _PACKAGE / "scenes" if (_PACKAGE / "scenes").is_dir() else _PACKAGE.parent / "scenes"

Source = str | os.PathLike[str]


def load_scene(source: Source, overrides: Mapping[str, Any] | None = None) -> Scene:
    """Load a `.toml` file, a bundled scene by its name, or a map file.

    `overrides` maps dotted keys, such as "sky.hour", to values that replace the file's. Paths in a file
    are relative to that file, and paths in overrides to the working directory.
    """
    return to_scene(_merged_tables(source, overrides))


def is_stated(key: str, source: Source, overrides: Mapping[str, Any] | None = None) -> bool:
    """Whether the user set this dotted key, in the file or by an override, even to its default."""
    *parents, last = key.split(".")
    table = _merged_tables(source, overrides)
    for parent in parents:
        table = table.get(parent, {})
    return last in table


def bundled_scenes() -> list[str]:
    return sorted(path.stem for path in BUNDLED.glob("*.toml"))


def locate_scene(source: Source) -> Path:
    """The file that a path or a bundled scene's name stands for."""
    if not isinstance(source, str | os.PathLike):
        raise InputError(f"A scene is a path or a bundled scene's name, not {source!r}.")
    if name := match_choice(os.fspath(source), bundled_scenes()):
        return BUNDLED / f"{name}.toml"
    path = Path(os.path.expanduser(source))  # noqa: PTH111 (Path's own raises for an unknown ~user.)
    if path.suffix.lower() not in (".toml", *KEY_FOR_SUFFIX):
        raise InputError(
            f"'{source}' is not a scene. Give a .toml file, a map such as .osm.pbf or .geojson, "
            f"or a bundled scene: {', '.join(bundled_scenes())}."
        )
    if not os.path.isfile(path):  # noqa: PTH113 (Path's own raises for a name that is too long.)
        advice = f" The bundled scene is just '{path.stem}'." if path.stem in bundled_scenes() else ""
        raise InputError(f"There is no file {path}.{advice}")
    return path


def scene_tables(scene: Scene | dict[str, Any]) -> dict[str, Any]:
    """A copy of a scene as nested tables and lists."""
    return msgspec.json.decode(msgspec.json.encode(scene))


def path_entries(table: dict[str, Any], keys: Iterable[str] = PATH_KEYS) -> Iterator[tuple[Any, Any]]:
    """Where each path of a file is in a scene's nested tables: a table and a name, or a list and an index."""
    for wanted, _, below in (key.partition(".") for key in keys):
        for entry, value in table.items():
            if wanted in (entry, ANY_NAME) and below and isinstance(value, dict):
                yield from path_entries(value, [below])
            elif wanted in (entry, ANY_NAME) and not below and isinstance(value, str) and value:
                yield table, entry
            elif wanted in (entry, ANY_NAME) and not below and isinstance(value, list):
                yield from ((value, at) for at, path in enumerate(value) if isinstance(path, str) and path)


def _merged_tables(source: Source, overrides: Mapping[str, Any] | None) -> dict[str, Any]:
    path = locate_scene(source)
    if key := KEY_FOR_SUFFIX.get(path.suffix.lower()):
        tables: dict[str, Any] = {"city": {key: str(path)}}
    else:
        tables = _read_toml(path)
        _anchor_paths(tables, path.parent)
    apply_overrides(tables, overrides or {})
    _anchor_paths(tables, Path())
    return tables


def read_text(path: Path, limit: int, what: str) -> str:
    """A UTF-8 file of at most `limit` bytes. `what` says in an error what the file should hold."""
    try:
        if path.stat().st_size > limit:
            raise InputError(f"{path} is too large for {what}: the limit is {limit >> 20} MiB.")
        return path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text. Save it with the UTF-8 encoding.") from None


def _read_toml(path: Path) -> dict[str, Any]:
    text = read_text(path, MAX_SCENE_BYTES, "a scene")
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        reason = str(error).replace("end of document", f"line {len(text.splitlines())}, the last")
        bare = re.search(r"=[ \t]*(#[0-9a-fA-F]{6})\b", text)
        advice = f' A # starts a comment, so quote a colour: "{bare[1]}".' if bare else ""
        raise InputError(f"{path} is not valid TOML: {reason}.{advice}") from None


def _anchor_paths(tables: dict[str, Any], folder: Path) -> None:
    """Make the paths absolute, so that the scene means the same after a change of directory."""
    for table, entry in path_entries(tables):
        table[entry] = str((folder / os.path.expanduser(table[entry])).absolute())  # noqa: PTH111
