"""Keys set from outside the scene file: `--set KEY=VALUE`, or `load_scene`'s overrides."""

import os
import re
import tomllib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from enum import Enum
from typing import Any

from vkcity.errors import InputError
from vkcity.scene.keys import find_key, holds_named_tables, split_key

Overrides = dict[str, Any]  # Values by dotted key.
_ITEM = re.compile(r"""\s*("[^"]*"|'[^']*'|[^,\s][^,]*)""")  # Of a list of texts.


def parse_overrides(assignments: Iterable[str]) -> Overrides:
    """Read `KEY=VALUE` texts. Values are TOML, but need none of the quotes or brackets that shells eat."""
    overrides = {}
    for assignment in assignments:
        name, equals, text = (part.strip() for part in assignment.partition("="))
        if not (name and equals):
            raise InputError(f"--set takes KEY=VALUE, such as sky.hour=21, not {assignment!r}.")
        overrides[name] = _parse_value(name, text)
    return overrides


def apply_overrides(tables: dict[str, Any], overrides: Mapping[str, Any]) -> None:
    """Write values with dotted names into nested tables."""
    for (*parents, last), value in _flatten(overrides):
        table = tables
        for depth, parent in enumerate(parents, start=1):
            table = table.setdefault(parent, {})
            if not isinstance(table, dict):
                raise InputError(
                    f"Cannot set {'.'.join(parents)}.{last}: {'.'.join(parents[:depth])} is not a table."
                )
        table[last] = value


def _flatten(overrides: Mapping[str, Any], parents: tuple[str, ...] = ()) -> Iterator[tuple[tuple, Any]]:
    """The parts of each name, and its plain value. So a nested table adds to the file's, key by key."""
    for name, value in overrides.items():
        is_table = isinstance(value, Mapping)
        is_users_name = is_table and holds_named_tables(".".join(parents))
        parts = (*parents, *([str(name)] if is_users_name else split_key(str(name))))
        yield from _flatten(value, parts) if is_table else [(parts, plain(value))]


def plain(value: Any) -> Any:
    """A value as TOML would give it: a path or an enum's member becomes text, and an array a list."""
    if type(value) in (float, int, str):
        return value
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, Enum):
        return value.name.lower()
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    return value.tolist() if hasattr(value, "tolist") else value  # NumPy's arrays and scalars.


def _parse_value(name: str, text: str) -> Any:
    key = find_key(name)
    if key and key.takes_list and not os.path.exists(text) and ("," in text or text.startswith("[")):  # noqa: PTH110
        return [_unquoted(item.strip()) for item in _ITEM.findall(text.removeprefix("[").removesuffix("]"))]
    if key and key.takes_text:
        return _unquoted(text)
    for spelling in (text, text.lower()):  # The second is for Python's True and False.
        with suppress(ValueError):
            return tomllib.loads(f"value = {spelling}")["value"]
    with suppress(ValueError):  # Numbers that TOML refuses, such as 07 and .5, and points without brackets.
        numbers = [float(part) for part in text.strip("()[]").split(",")]
        return numbers if len(numbers) > 1 else numbers[0]
    return text


def _unquoted(text: str) -> str:
    return text[1:-1] if len(text) > 1 and text[0] == text[-1] and text[0] in "'\"" else text
