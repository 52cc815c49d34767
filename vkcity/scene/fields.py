"""What the declarations of a scene's keys share."""

from typing import Annotated, Any

from msgspec import Meta

Text = Annotated[str, Meta(min_length=1)]
Files = Text | Annotated[tuple[Text, ...], Meta(min_length=1)]  # One path, or a list of them.


def listed(files: Files | None) -> tuple[str, ...]:
    return (files,) if isinstance(files, str) else files or ()


def doc(description: str, **limits: Any) -> Meta:
    """A key's annotation: its description in the manual and the JSON Schema, and limits such as `ge`."""
    return Meta(description=description, **limits)
