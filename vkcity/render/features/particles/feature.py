"""The particle passes of a frame, in order."""

from typing import cast

import numpy as np

from vkcity.arrays import Records
from vkcity.gpu import transfer
from vkcity.gpu.graph import COUNT_BYTES
from vkcity.gpu.resources import Buffer
from vkcity.render.context import FrameContext
from vkcity.render.feature import FrameSetup
from vkcity.render.features.particles import drawing, kernels
from vkcity.render.features.particles.layouts import HEAD, PACKET
from vkcity.render.features.particles.records import make_system, packets_of
from vkcity.render.features.particles.sheets import load_sheet
from vkcity.render.features.shading.effect import Effect, ShadedPicture
from vkcity.render.features.tiles.feature import Tiles
from vkcity.world.particles.emitters import wind_velocity
from vkcity.world.tiles.tile import Tile
from vkcity.world.world import World

LEAST_SPARE = 4096  # Packets, for the emitters of tiles.


class Particles(Effect):
    @staticmethod
    def is_wanted(world: World) -> bool:
        return bool(world.source.emitters)

    def open(self) -> None:
        self._tiles = self.features.get(Tiles)
        self._keys: set[Tile] = set()
        self._streamed = np.zeros(0, PACKET)  # Of the emitters that come and go with tiles.
        self._spare = LEAST_SPARE if self._tiles else 0

    def stream(self, context: FrameContext) -> bool:
        if self._tiles and self._keys != (emitters := self._tiles.emitters).keys():
            in_order = (each for tile in sorted(emitters) for each in emitters[tile])
            self._keys, self._streamed = set(emitters), packets_of(in_order, self.world.source.emitters)
            if len(self._streamed) > self._spare:
                self._spare = 2 * len(self._streamed)
        return True

    @property
    def variant(self) -> int:
        return self._spare

    def add_passes(self, setup: FrameSetup, picture: ShadedPicture) -> None:
        graph, pyramid, trimmed = setup.graph, picture.gbuffer.pyramid, setup.settings.trim_particles
        system = make_system(self.world.source.emitters, wind_velocity(self.world.scene.weather), self._spare)
        self._first_spare, self._has_pyramid = len(system.packets) - self._spare, pyramid is not None
        self._uploaded: Records | None = None
        indices, camera = drawing.batch_indices(trimmed), setup.camera.buffer
        # With no pyramid it is never read, but something must be bound.
        reads = {**picture.bindings, "Views": camera, "Pyramid": pyramid.texels if pyramid else camera}
        with graph.section("simulate particles"):
            self._found = found = kernels.simulate(graph, system, reads, len(indices))
        with graph.section("sort particles"):
            ordered = kernels.sort(graph, found.entries, found.lengths, found.head, len(system.packets))
        with graph.section("light particles"):
            billboards = kernels.make_billboards(graph, found, ordered, reads, picture.constants)
        with graph.section("draw particles"):
            sheet = drawing.sheet_bindings(graph, load_sheet(system.atlases), trimmed)
            reads = {**reads, **sheet, "Billboards": billboards}
            counter = drawing.draw_billboards(graph, found.head, indices, reads, picture.hdr)
        head, fragments = graph.report(found.head, HEAD.itemsize), graph.report(counter, COUNT_BYTES)
        self.stats["particles"] = lambda run: int(run.read(head, HEAD)[0]["found"])
        self.stats["particle_fragments"] = lambda run: int(run.read(fragments, np.dtype("u8"))[0])

    def update(self, context: FrameContext) -> None:
        # While culling is frozen, the pyramid is another camera's.
        self._found.job["pyramid"] = self._has_pyramid and not context.frozen
        if self._spare and self._uploaded is not self._streamed:
            padded = np.concatenate([self._streamed, np.zeros(self._spare - len(self._streamed), PACKET)])
            buffer = cast(Buffer, self._found.emitters["Packets"])
            transfer.upload(buffer, padded, self._first_spare * PACKET.itemsize)
            self._uploaded = self._streamed
