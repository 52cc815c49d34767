"""The particle passes of a frame, in order."""

import numpy as np

from vkcity.gpu.descriptors import Bindings
from vkcity.gpu.graph import COUNT_BYTES, FrameGraph
from vkcity.gpu.resources import Image
from vkcity.gpu.schedule import Run
from vkcity.render.particles import drawing, kernels
from vkcity.render.particles.layouts import HEAD
from vkcity.render.particles.records import make_system
from vkcity.render.particles.sheets import load_sheet
from vkcity.render.particles.weather import open_air
from vkcity.render.pyramid import Pyramid
from vkcity.render.shot import Shot
from vkcity.world.particles.sources import wind_velocity
from vkcity.world.world import World


class Particles:
    """`reads` has the camera's view, the shot, depth and the light's maps, and in bad weather the shelter."""

    def __init__(
        self,
        graph: FrameGraph,
        world: World,
        trimmed: bool,
        reads: Bindings,
        pyramid: Pyramid | None,
        picture: Image,
    ) -> None:
        system = make_system(world.particles, wind_velocity(world.scene.weather))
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

    def update(self, shot: Shot) -> None:
        self._found.job["pyramid"] = (
            self._has_pyramid and not shot.frozen
        )  # A frozen one is another camera's.

    def stats(self, run: Run) -> dict[str, int]:
        return {
            "particles": int(run.read(self._head, HEAD)[0]["found"]),
            "particle_fragments": int(run.read(self._fragments, np.dtype("u8"))[0]),
        }
