"""The scene's keys as a flat list, and what each allows, in words."""

import difflib
import json
from collections.abc import Iterator
from functools import cache
from typing import Annotated, Any, Literal, NamedTuple, get_args, get_origin

import msgspec
from msgspec import inspect

from vkcity.scene.settings import Scene

ANY_NAME = "NAME"  # Stands for the user's own name in `views.NAME.eye`.


class Key(NamedTuple):
    name: str
    annotation: Any
    default: Any  # msgspec.NODEFAULT where the key is required.

    @property
    def description(self) -> str:
        return get_args(self.annotation)[-1].description

    @property
    def allowed(self) -> str:
        return _in_words(inspect.type_info(self.annotation))

    @property
    def takes_text(self) -> bool:
        kind = bare(self.annotation)
        return get_origin(kind) is Literal or str in map(bare, (kind, *get_args(kind)))


def bare(annotation: Any) -> Any:
    """A type without its limits and description."""
    return get_args(annotation)[0] if get_origin(annotation) is Annotated else annotation


def is_table(annotation: Any) -> bool:
    kind = bare(annotation)
    return get_origin(kind) is dict or (isinstance(kind, type) and issubclass(kind, msgspec.Struct))


@cache
def all_keys() -> dict[str, Key]:
    """Every key that holds a value, by dotted name, in the order of their definition."""
    return {key.name: key for key in _keys_below("", Scene)}


def nearest_key(name: str) -> str:
    """The key or table that a wrong dotted name most likely means: misspelt, or in the wrong table."""
    parts = name.split(".")
    own_name = (
        parts[1] if parts[0] in ("views", "keyframes", "planets", "emitters") and len(parts) > 2 else ANY_NAME
    )
    keys = [key.replace(ANY_NAME, own_name) for key in all_keys()]
    tables = [key.partition(".")[0] for key in keys]

    def likeness(key: str) -> tuple[float, float]:
        whole = difflib.SequenceMatcher(None, name.lower(), key.lower()).ratio()
        last = difflib.SequenceMatcher(None, parts[-1].lower(), key.rpartition(".")[2]).ratio()
        return last, whole

    return max(keys + tables, key=likeness)


def _keys_below(prefix: str, table: Any) -> Iterator[Key]:
    if get_origin(table) is dict:
        if is_table(entry := get_args(table)[1]):
            yield from _keys_below(f"{prefix}{ANY_NAME}.", entry)
        else:
            yield Key(prefix + ANY_NAME, entry, msgspec.NODEFAULT)
        return
    for field in msgspec.structs.fields(table):
        if is_table(field.type):
            yield from _keys_below(f"{prefix}{field.name}.", bare(field.type))
        else:
            yield Key(prefix + field.name, field.type, field.default)


def _in_words(kind: inspect.Type) -> str:
    match kind:
        case inspect.Metadata():
            return _in_words(kind.type)
        case inspect.UnionType():  # An optional value: TOML has no way to write its None.
            return _in_words(kind.types[0])
        case inspect.BoolType():
            return "true or false"
        case inspect.LiteralType():
            *others, last = map(json.dumps, kind.values)
            return f"{', '.join(others)} or {last}"
        case inspect.IntType():
            return f"a whole number{_range(kind)}"
        case inspect.FloatType():
            return f"a number{_range(kind)}"
        case inspect.TupleType(item_types=(inspect.FloatType() as item, *_)):
            return f"[x, y, z], each{_range(item)}"
    return "text"


def _range(kind: inspect.IntType | inspect.FloatType) -> str:
    if kind.gt is not None:
        return f" over {kind.gt:,}, up to {kind.le:,}"
    return "" if kind.ge is None else f" from {kind.ge:,} to {kind.le:,}"
