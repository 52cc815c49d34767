"""The scene's keys as a flat list, and what each allows, in words."""

import difflib
import json
import re
from collections.abc import Iterable, Iterator
from functools import cache
from typing import Annotated, Any, Literal, NamedTuple, get_args, get_origin

import msgspec
from msgspec import inspect

from vkcity.scene.settings import Scene

KEY_PART = r'"[^"]*"(?![^.])|[^.]*'  # A pattern for what lies between a name's dots.
ANY_NAME = "NAME"  # Stands for the user's own name in `views.NAME.eye`.
NEAR = 0.75  # The least difflib ratio for a suggestion: two letters swapped in four.


class Key(NamedTuple):
    name: str
    annotation: Any
    default: Any  # msgspec.NODEFAULT where the key is required.

    @property
    def description(self) -> str:
        return get_args(self.annotation)[-1].description

    @property
    def allowed(self) -> str:
        if self.takes_list:
            return "text, or a list of texts"
        if self.takes_text and self.name.endswith("colour"):
            return 'a colour, such as "#ff8020"'
        return _in_words(inspect.type_info(self.annotation))

    @property
    def choices(self) -> list[str]:
        """The words that it allows, if it is a multiple choice."""
        kind = bare(self.annotation)
        literals = (each for each in (kind, *get_args(kind)) if get_origin(each) is Literal)
        return [word for literal in literals for word in get_args(literal)]

    @property
    def takes_list(self) -> bool:
        """Whether it is one text, such as a path or an id, or a list of them."""
        kinds = [bare(each) for each in get_args(bare(self.annotation))]
        return str in kinds and any(get_origin(each) is tuple for each in kinds)

    @property
    def takes_text(self) -> bool:
        kind = bare(self.annotation)
        return bool(self.choices) or str in map(bare, (kind, *get_args(kind)))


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


def find_key(name: str) -> Key | None:
    """The key with this dotted name, in which the user's own names may stand for NAME."""
    for pattern, key in all_keys().items():
        if re.fullmatch(re.escape(pattern).replace(ANY_NAME, f"({KEY_PART})"), name):
            return key
    return None


def split_key(name: str) -> list[str]:
    """The parts of a dotted name. As in TOML, a part in double quotes may hold dots."""
    parts = re.findall(rf"(?:^|\.)({KEY_PART})", name)
    return [part[1:-1] if re.fullmatch('".*"', part) else part for part in parts]


def holds_named_tables(name: str) -> bool:
    """Whether the entries of this table are tables that the user names, as those of `objects` are."""
    return any(key.startswith(f"{name}.{ANY_NAME}.") for key in all_keys())


def match_choice(text: object, choices: Iterable[str]) -> str | None:
    """The choice that is this text, or else the only one that differs from it in letter case alone."""
    if not isinstance(text, str):
        return None
    alike = [choice for choice in choices if choice.casefold() == text.casefold()]
    return text if text in alike else alike[0] if len(alike) == 1 else None


def nearest_word(word: str, known: Iterable[str]) -> str | None:
    """The known word that this one probably misspells, or None."""
    return next(iter(difflib.get_close_matches(word.lower(), list(known), n=1, cutoff=NEAR)), None)


def misplaced_key(table: str, word: str) -> str | None:
    """The only key of any table that is named `word`, or None. At the top level, misspellings match too."""
    fixed = [name for name in all_keys() if ANY_NAME not in name]
    words = [name.rpartition(".")[2] for name in fixed]
    by_word = {own: name for own, name in zip(words, fixed, strict=True) if words.count(own) == 1}
    if table:
        return by_word.get(word.lower())
    by_word |= {name.replace(".", "_"): name for name in fixed}
    return by_word.get(nearest_word(word, by_word) or "")


def _keys_below(prefix: str, table: Any) -> Iterator[Key]:
    if get_origin(table) is dict:
        if is_table(entry := get_args(table)[1]):
            yield from _keys_below(f"{prefix}{ANY_NAME}.", bare(entry))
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
        case inspect.UnionType(types=(first, second, *_)) if not isinstance(second, inspect.NoneType):
            return f"{_in_words(first)}, or {_in_words(second)}"
        case inspect.UnionType():  # An optional value: TOML has no way to write its None.
            return _in_words(kind.types[0])
        case inspect.BoolType():
            return "true or false"
        case inspect.DateType():
            return "a date, as in 2026-12-21"
        case inspect.LiteralType():
            *others, last = map(json.dumps, kind.values)
            return f"{', '.join(others)} or {last}"
        case inspect.IntType():
            return f"a whole number{_range(kind)}"
        case inspect.FloatType():
            return f"a number{_range(kind)}"
        case inspect.TupleType(item_types=(inspect.Metadata(), *_) as items):
            return f"[{', '.join(item.extra_json_schema['title'] for item in items)}]"  # type: ignore
        case inspect.VarTupleType(max_length=2):
            return "[width, height]"
        case inspect.VarTupleType(max_length=None):
            return "a list"
        case (
            inspect.TupleType(item_types=(inspect.FloatType() as item, *_))
            | inspect.VarTupleType(item_type=inspect.FloatType() as item)
        ):
            return f"[x, y, z], each{_range(item)}"
    return "text"


def _range(kind: inspect.IntType | inspect.FloatType) -> str:
    if kind.gt is not None:
        return f" over {kind.gt:,}, up to {kind.le:,}"
    if kind.le is None:
        return "" if kind.ge is None else f" from {kind.ge:,}"
    return "" if kind.ge is None else f" from {kind.ge:,} to {kind.le:,}"
