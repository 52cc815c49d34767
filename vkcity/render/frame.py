"""A rendered frame, whose arrays are decoded when first used."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from vkcity.gpu.device import lock
from vkcity.gpu.schedule import Run
from vkcity.gpu.transfer import Download
from vkcity.render.feature import Count
from vkcity.render.id_buffer import IdBuffer, read_id_buffer
from vkcity.render.layouts import NEAR
from vkcity.render.legend import Legend
from vkcity.render.page import Page
from vkcity.render.readback import Output, Readback
from vkcity.render.stand_ins import has_stand_ins
from vkcity.scene.camera import Camera


class Source(NamedTuple):
    """Where a frame's arrays come from."""

    downloads: dict[Output, Download]  # Those that were copied with the frame,
    legend: Legend | None  # and what its slots meant, if they were.
    # A context in which the targets hold this frame, with slots if asked. It gives their readback, their
    # legend and the pages. Entering it may draw the frame again.
    showing: Callable[[bool], AbstractContextManager[tuple[Readback, Callable[[], Legend], Sequence[Page]]]]
    begin_read: Callable[[Output], None]  # Raises if the frame can no longer be read.
    divide_stand_ins: Callable[[IdBuffer, NDArray[np.float32]], IdBuffer]  # Given the depth too.


class Frame:
    """The arrays are the caller's own: later frames never change them."""

    def __init__(
        self, camera: Camera, source: Source, run: Run, cpu_ms: float, counts: list[tuple[str, Count]]
    ) -> None:
        self.camera = camera
        self._source, self._run, self._counts = source, run, counts
        self.cpu_ms = cpu_ms  # Python's own time, without waiting for the GPU.

    def is_ready(self) -> bool:
        """Whether `stats` and `passes` can be read without waiting."""
        return self._run.done()

    @cached_property
    def stats(self) -> dict[str, int]:
        stats: dict[str, int] = {}
        for name, count in (*self._counts, *self._run.counts.items()):
            stats[name] = stats.get(name, 0) + (count(self._run) if callable(count) else count)
        return stats

    @property
    def passes(self) -> dict[str, float]:
        """GPU milliseconds for each pass that ran, if the renderer has timers on."""
        self._run.wait()
        return self._run.passes

    @cached_property
    def color(self) -> NDArray[np.uint8]:
        """H x W x 3, sRGB, top row first."""
        with self._download("color").lend(np.uint32) as pixels:
            return without_alpha(pixels[..., 0])

    @cached_property
    def depth(self) -> NDArray[np.float32]:
        """H x W, metres along the view axis at pixel centres; inf for sky."""
        with self._download("depth").lend(np.float32) as stored, np.errstate(divide="ignore"):
            return np.float32(NEAR) / stored[..., 0]

    @cached_property
    def instance(self) -> NDArray[np.uint32]:
        """H x W ids that are stable for a seed; 0 for sky."""
        return self._labelled.spread(self._labelled.ids)

    @cached_property
    def semantic(self) -> NDArray[np.uint8]:
        """H x W values of `Label`."""
        return self._labelled.spread(self._labelled.labels)

    @cached_property
    def normal(self) -> NDArray[np.float32]:
        """H x W x 3: the unit normal of the triangle that is seen, in the world's axes; zero for sky."""
        return np.stack(list((self._copied or self._drawn).normals(self.camera)), axis=-1)

    @cached_property
    def id_buffer(self) -> IdBuffer:
        """The id buffer with its instances' records, which stay on the GPU only until the next frame."""
        return self._by_building(self._drawn)

    def read_all(self) -> None:
        _ = self.color, self.depth, self._drawn, self._copied

    @cached_property
    def _labelled(self) -> IdBuffer:
        """The id buffer, perhaps without its instances."""
        return self._by_building(self._copied) if self._copied else self.id_buffer

    def _by_building(self, seen: IdBuffer) -> IdBuffer:
        return self._source.divide_stand_ins(seen, self.depth) if has_stand_ins(seen) else seen

    @cached_property
    def _drawn(self) -> IdBuffer:
        """The instances that were drawn, with their records."""
        self._source.begin_read("slots")
        with self._source.showing(True) as (readback, read_legend, pages):
            is_own_drawing = readback.downloads is self._source.downloads
            legend = self._take_legend() if is_own_drawing else None
            is_copied = is_own_drawing and "slots" in readback.downloads
            slots = readback.downloads.pop("slots") if is_copied else readback.start("slots")
            return self._with_depth(read_id_buffer(slots, legend or read_legend(), pages))

    @cached_property
    def _copied(self) -> IdBuffer | None:
        """The same without their records, if the slots were copied with the frame."""
        with lock:
            if "slots" in self._source.downloads and (legend := self._take_legend()):
                return self._with_depth(read_id_buffer(self._download("slots"), legend))
            return None

    def _with_depth(self, seen: IdBuffer) -> IdBuffer:
        """Read the depth too if stand-ins need it, so that dividing them asks nothing more of the GPU."""
        if has_stand_ins(seen):
            _ = self.depth
        return seen

    def _take_legend(self) -> Legend | None:
        """Hand over the legend and drop it. It can take megabytes, and the caller may keep many frames."""
        legend, self._source = self._source.legend, self._source._replace(legend=None)
        return legend

    def _download(self, output: Output) -> Download:
        with lock:
            self._source.begin_read(output)
            if download := self._source.downloads.pop(output, None):
                return download
            with self._source.showing(output == "slots") as (readback, *_):
                return readback.start(output)

    def _repr_png_(self) -> bytes:
        """Notebooks show what this returns."""
        from vkcity.formats.png import encode_png

        return encode_png(self.color)


def without_alpha(pixels: NDArray[np.uint32]) -> NDArray[np.uint8]:
    """Pack RGBA words into RGB bytes, several times faster than slicing does.

    Words are written in order, three bytes apart, so each covers the alpha of the one before.
    """
    packed = np.empty(pixels.size * 3 + 1, np.uint8)
    np.ndarray(pixels.size, np.uint32, packed, strides=(3,))[:] = pixels.ravel()
    return packed[:-1].reshape(*pixels.shape, 3)
