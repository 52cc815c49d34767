"""What the declarations of a scene's keys share."""

import re
from collections.abc import Iterable
from typing import Annotated, Any, TypeVar

from msgspec import Meta

Text = Annotated[str, Meta(min_length=1)]
Files = Text | Annotated[tuple[Text, ...], Meta(min_length=1)]  # One path, or a list of them.
Item = TypeVar("Item")
# As in CSS. Some programs copy a colour with its alpha, which must be opaque.
HEX_COLOUR = re.compile(r"\s*(?:#?([0-9a-f]{6})(?:ff)?|#([0-9a-f]{3}))\s*", re.IGNORECASE)


def listed(given: tuple[Item, ...] | Item | None) -> tuple[Item, ...]:
    """The items of a key that takes one or a list of them."""
    if isinstance(given, tuple | list):
        return tuple(given)
    return () if given is None else (given,)


def doc(description: str, **limits: Any) -> Meta:
    """A key's annotation: its description in the manual and the JSON Schema, and limits such as `ge`."""
    return Meta(description=description, **limits)


def check_colours(table: object, keys: Iterable[str]) -> None:
    """Raises a ValueError unless each of these keys is unset or a colour."""
    for key in keys:
        if (colour := getattr(table, key)) and not HEX_COLOUR.fullmatch(colour):
            raise ValueError(f'{key} must be six hexadecimal digits, such as "#ff8020", not {colour!r}.')


def colour_of(text: str) -> int:
    """0xRRGGBB, from a colour that has been checked."""
    match = HEX_COLOUR.fullmatch(text)
    assert match, text
    return int(match[1] or "".join(2 * digit for digit in match[2]), 16)
