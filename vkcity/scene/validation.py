"""Turns nested tables into a Scene, a key at a time, so that a message can name the key and its limits."""

import reprlib
from contextlib import suppress
from functools import cache
from typing import Any, get_args, get_origin

import msgspec

from vkcity.errors import InputError
from vkcity.scene.keys import (
    Key,
    bare,
    holds_named_tables,
    is_table,
    match_choice,
    misplaced_key,
    nearest_word,
)
from vkcity.scene.objects import ObjectSettings
from vkcity.scene.overrides import plain
from vkcity.scene.settings import Scene


def to_scene(tables: dict[str, Any]) -> Scene:
    return _convert("", tables, Scene)


def to_object(keys: dict[str, Any]) -> ObjectSettings:
    """An object from the arguments of `World.add`. All keys are tried at once first, which is far faster."""
    table = {key: plain(value) for key, value in keys.items() if value is not None}
    with suppress(msgspec.ValidationError, OverflowError):
        return msgspec.convert(table, ObjectSettings)
    return _convert("object", table, ObjectSettings)


def _convert(name: str, value: Any, annotation: Any) -> Any:
    if not is_table(annotation):
        return _convert_value(Key(name, annotation, None), value)
    if not isinstance(value, dict):
        raise InputError(f"{name} must be a table of keys, such as [{name}], not {reprlib.repr(value)}.")
    kind = bare(annotation)
    if get_origin(kind) is dict:
        return {entry: _convert(f"{name}.{entry}", item, get_args(kind)[1]) for entry, item in value.items()}
    return _convert_table(name, value, kind)


def _convert_table(name: str, table: dict[str, Any], kind: type[msgspec.Struct]) -> msgspec.Struct:
    prefix = f"{name}." if name else ""
    fields = _fields(kind)
    for entry, value in table.items():
        if entry not in fields:
            raise _unknown_key(name, entry, value, {own: field.type for own, field in fields.items()})
    for entry, field in fields.items():
        if field.required and entry not in table:
            raise InputError(f"{prefix}{entry} is missing. Set it to {Key(entry, field.type, None).allowed}.")
    values = {entry: _convert(prefix + entry, value, fields[entry].type) for entry, value in table.items()}
    try:
        return kind(**values)
    except ValueError as error:
        raise InputError(f"In [{name}]: {error}") from None


@cache
def _fields(kind: type[msgspec.Struct]) -> dict[str, msgspec.structs.FieldInfo]:
    return {field.name: field for field in msgspec.structs.fields(kind)}


def _unknown_key(table: str, entry: str, value: Any, known: dict[str, Any]) -> InputError:
    """The error for an unknown key. It suggests a similar key, or else lists the table's keys."""
    prefix = f"{table}." if table else ""
    parent, _, start = table.rpartition(".")
    if isinstance(value, dict) and value and value.keys() <= known.keys() and holds_named_tables(parent):
        return InputError(f'A name with a dot in it needs quotes: {parent}."{start}.{entry}".')
    name, near = prefix + entry, nearest_word(entry, known)
    meant = prefix + near if near else misplaced_key(table, entry)
    if isinstance(value, dict) and value:  # A table. Its first key may be misspelt or misplaced too.
        inner = next(iter(value))
        if near and (own := nearest_word(inner, getattr(bare(known[near]), "__struct_fields__", ()))):
            name, meant = f"{name}.{inner}", f"{meant}.{own}"
        elif not meant and (meant := misplaced_key(name, inner)):
            name = f"{name}.{inner}"
    if meant:
        return InputError(f"Unknown key {name}. Did you mean {meant}?")
    where = f"[{table}]" if table else "a scene"
    return InputError(f"Unknown key {name}. The keys of {where} are: {', '.join(known)}.")


def _convert_value(key: Key, value: Any) -> Any:
    if bare(key.annotation) is int and isinstance(value, float) and value.is_integer():
        value = int(value)  # 1e5 and 15000.0 mean what they say.
    try:
        return msgspec.convert(match_choice(value, key.choices) or value, key.annotation)
    except (msgspec.ValidationError, OverflowError):
        raise InputError(f"{key.name} must be {key.allowed}, not {reprlib.repr(value)}.") from None
