"""What a renderer and its frames ask of the geometry on the GPU, whatever the kind of scene."""

from collections.abc import Mapping, Sequence
from typing import Protocol

from vkcity.gpu.resources import Buffer
from vkcity.render.features.lights.lighting import Lighting
from vkcity.render.id_buffer import Legend
from vkcity.render.page import Page


class Contents(Protocol):
    """A `Store` of batches, or the planets' pool of patches."""

    @property
    def buffers(self) -> list[Buffer]:
        """A graph that draws them is good for as long as these stay the same."""
        ...

    @property
    def pages(self) -> Sequence[Page]: ...

    @property
    def counts(self) -> Mapping[str, int]: ...

    @property
    def lighting(self) -> Lighting | None: ...

    def commit(self) -> None:
        """Upload what streamers have changed."""
        ...

    def legend(self) -> Legend:
        """A copy, since a slot's meaning changes as geometry comes and goes."""
        ...
