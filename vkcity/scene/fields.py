"""What the declarations of a scene's keys share."""

from typing import Annotated, Any

from msgspec import Meta

Text = Annotated[str, Meta(min_length=1)]


def doc(description: str, **limits: Any) -> Meta:
    """A key's annotation: its description in the manual and the JSON Schema, and limits such as `ge`."""
    return Meta(description=description, **limits)
