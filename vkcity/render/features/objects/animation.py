"""Poses the animated objects. Python finds one pose for each animation, and a kernel hands it out."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from vkcity.arrays import Floats
from vkcity.gpu import transfer
from vkcity.gpu.graph import FrameGraph
from vkcity.model.animated import AnimatedModel
from vkcity.render.features.objects.layouts import ANIMATED_RUN
from vkcity.render.gpu_scene import GpuScene

FEWEST_RUNS = 256  # That the table has room for, so that few edits make new passes.


class PlayingBatch(NamedTuple):
    """A stored batch of animated objects."""

    model: AnimatedModel
    first_instance: int  # In the moving page.
    low: Floats  # N x 3: the corners of a box round each.
    high: Floats
    is_indoors: bool


class Animator:
    def __init__(self, scene: GpuScene) -> None:
        self._scene, self._groups = scene, np.ones(3, np.uint32)
        self.capacity = 0  # In runs. The passes must be built again when it grows.
        self._models: list[AnimatedModel] = []
        self._posed: Sequence[tuple[int, ...]] | None = None  # The poses that the page holds.
        self._is_stale = False

    def play(self, batches: Sequence[PlayingBatch]) -> None:
        """From now on, animate these and no others."""
        numbers: dict[AnimatedModel, int] = {}
        self._playing = np.array([numbers.setdefault(batch.model, len(numbers)) for batch in batches])
        self._models, self._posed = list(numbers), None
        if batches:
            self._runs = np.array([(each.first_instance, len(each.low), 0) for each in batches], ANIMATED_RUN)
            low, high = np.vstack([each.low for each in batches]), np.vstack([each.high for each in batches])
            self._boxes = low, high, np.repeat([each.is_indoors for each in batches], self._runs["count"])
            self.capacity = max(self.capacity, FEWEST_RUNS, 1 << (len(batches) - 1).bit_length())

    def add_passes(self, graph: FrameGraph) -> None:
        self._posed = None
        if self.capacity:
            self._table = graph.buffer(self.capacity * ANIMATED_RUN.itemsize)
            reads, writes = (
                {"AnimatedRuns": self._table},
                {"Moving": self._scene.moving_page().instances.buffer},
            )
            with graph.section("animate objects", lambda: self._is_stale):
                graph.compute("objects/animate", reads=reads, writes=writes, groups=self._groups)

    def update(self, time: float) -> None:
        poses = [model.pose_at(time) for model in self._models]
        self._is_stale = bool(poses) and poses != self._posed
        if self._is_stale:
            self._runs["pose"], self._groups[0] = np.array(poses)[self._playing], len(self._runs)
            transfer.upload(self._table, self._runs)
            self._posed = poses
            self._scene.dirty.moved.append(lambda: self._boxes)
