"""What the declarations of a scene's keys share."""

import re
from collections.abc import Iterable
from typing import Annotated, Any

from msgspec import Meta

Text = Annotated[str, Meta(min_length=1)]
Files = Text | Annotated[tuple[Text, ...], Meta(min_length=1)]  # One path, or a list of them.


def listed(files: Files | None) -> tuple[str, ...]:
    return (files,) if isinstance(files, str) else files or ()


def doc(description: str, **limits: Any) -> Meta:
    """A key's annotation: its description in the manual and the JSON Schema, and limits such as `ge`."""
    return Meta(description=description, **limits)


def check_colours(table: object, keys: Iterable[str]) -> None:
    """Raises a ValueError unless each of these keys is unset or a colour."""
    for key in keys:
        if (colour := getattr(table, key)) and not re.fullmatch(r"#?[0-9a-fA-F]{6}", colour):
            raise ValueError(f'{key} must be six hexadecimal digits, such as "#ff8020", not {colour!r}.')


def colour_of(text: str) -> int:
    """0xRRGGBB, from a colour that has been checked."""
    return int(text.removeprefix("#"), 16)
