"""The particle passes of a frame, in order."""

from collections.abc import Mapping, Sequence
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from vkcity.gpu import transfer
from vkcity.gpu.descriptors import Bindings
from vkcity.gpu.graph import COUNT_BYTES, FrameGraph
from vkcity.gpu.resources import Buffer, Image
from vkcity.gpu.schedule import Run
from vkcity.render.context import FrameContext
from vkcity.render.features.particles import drawing, kernels
from vkcity.render.features.particles.layouts import HEAD, PACKET
from vkcity.render.features.particles.records import make_system, packets_of
from vkcity.render.features.particles.sheets import load_sheet
from vkcity.render.features.weather.feature import open_air
from vkcity.render.pyramid import Pyramid
from vkcity.world.particles.sources import Sources, wind_velocity
from vkcity.world.world import World, is_tiled

LEAST_SPARE = 4096  # Packets, for the emitters of tiles.


class Particles:
    """`reads` has the camera's view, the context, depth and the light's maps, and in bad weather the shelter."""

    def __init__(
        self,
        graph: FrameGraph,
        world: World,
        streamed: Mapping[Any, Sequence[Sources]],
        trimmed: bool,
        reads: Bindings,
        pyramid: Pyramid | None,
        picture: Image,
    ) -> None:
        self._lasting, self._streamed = world.particles, streamed
        self._keys: set[Any] = set()
        self._spare = max(LEAST_SPARE, 2 * len(self._streamed_packets())) * is_tiled(world.scene)
        system = make_system(world.particles, wind_velocity(world.scene.weather), self._spare)
        self._first_spare = len(system.packets) - self._spare
        indices = drawing.batch_indices(trimmed)
        self._has_pyramid = pyramid is not None
        with graph.section("simulate particles"):
            # What a scene lacks is never read, but something must be bound.
            reads = {**open_air(graph), **reads, "Pyramid": pyramid.texels if pyramid else reads["Views"]}
            self._found = found = kernels.simulate(graph, system, reads, len(indices))
        with graph.section("sort particles"):
            ordered = kernels.sort(graph, found.entries, found.lengths, found.head, len(system.packets))
        with graph.section("light particles"):
            billboards = kernels.dress(graph, found, ordered, reads)
        with graph.section("draw particles"):
            sheet = drawing.sheet_bindings(graph, load_sheet(system.atlases), trimmed)
            reads = {**reads, **sheet, "Billboards": billboards}
            fragments = drawing.draw_billboards(graph, found.head, indices, reads, picture)
        self._head, self._fragments = (
            graph.report(found.head, HEAD.itemsize),
            graph.report(fragments, COUNT_BYTES),
        )
        self.take_streamed()

    def take_streamed(self) -> bool:
        """Follow the emitters that come and go, and say whether there is room for them."""
        if self._keys != self._streamed.keys():
            packets = self._streamed_packets()
            if len(packets) > self._spare:
                return False
            padded = np.concatenate([packets, np.zeros(self._spare - len(packets), PACKET)])
            buffer = cast(Buffer, self._found.emitters["Packets"])
            transfer.upload(buffer, padded, self._first_spare * PACKET.itemsize)
            self._keys = set(self._streamed)
        return True

    def _streamed_packets(self) -> NDArray[np.void]:
        return packets_of(
            (each for key in sorted(self._streamed) for each in self._streamed[key]), self._lasting
        )

    def update(self, context: FrameContext) -> None:
        self._found.job["pyramid"] = (
            self._has_pyramid and not context.frozen
        )  # A frozen one is another camera's.

    def stats(self, run: Run) -> dict[str, int]:
        return {
            "particles": int(run.read(self._head, HEAD)[0]["found"]),
            "particle_fragments": int(run.read(self._fragments, np.dtype("u8"))[0]),
        }
