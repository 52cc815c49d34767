"""Turns the lists that culling leaves into draws."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from types import MappingProxyType
from typing import NamedTuple

import numpy as np

from vkcity.gpu.descriptors import Bindings
from vkcity.gpu.drawing import Draw
from vkcity.gpu.glsl import as_texels
from vkcity.gpu.graph import FrameGraph
from vkcity.gpu.pipelines import Constants, Raster, Stream
from vkcity.gpu.resources import Buffer
from vkcity.gpu.schedule import Run
from vkcity.model.meshes import VERTEX
from vkcity.render.draw_lists import DrawList
from vkcity.render.layouts import GPU_INSTANCE, TALLY

STREAMS = (Stream(VERTEX), Stream(as_texels(GPU_INSTANCE), per_instance=True))
OPAQUE = Raster(cull="BACK", depth_test="GREATER", depth_write=True)
WRITE_DEPTH, SAME_DEPTH = Raster(depth_test="ALWAYS", depth_write=True), Raster(depth_test="EQUAL")


class ShaderInputs(NamedTuple):
    """The resources and specialisation constants that a feature provides, by their names in shaders."""

    bindings: Bindings
    constants: Constants = MappingProxyType({})

    def __or__(self, other: "ShaderInputs") -> "ShaderInputs":
        return ShaderInputs({**self.bindings, **other.bindings}, {**self.constants, **other.constants})


class Program(NamedTuple):
    vertex: str
    fragment: str | None
    raster: Raster = OPAQUE
    inputs: ShaderInputs = ShaderInputs({})  # Besides those of a draw list.


CASTERS = Program("geometry/depth", None, replace(OPAQUE, depth_clamp=True, depth_bias=(0.0, -1.5)))


def tally_counts(graph: FrameGraph, tallies: Sequence[Buffer]) -> dict[str, Callable[[Run], int]]:
    """For each statistic of culling, a function that sums it over these TALLY buffers after a run."""
    reports = [graph.report(buffer, TALLY.itemsize) for buffer in tallies]

    def total(name: str, run: Run, each: Callable[[int], int] = int) -> int:
        return sum(each(run.read(report, TALLY)[0][name]) for report in reports)

    draws = partial(total, "commands", each=int if graph.device.traits.counted_draws else bool)
    counts = {name: partial(total, name) for name in ("in_frustum", "drawn", "triangles")}
    return {"indirect_draws": draws, **counts}


def draws(
    lists: Sequence[DrawList], program: Program, reads: Bindings | None = None, view: int = 0
) -> list[Draw]:
    return [draw_list(listed, program, reads or {}, view) for listed in lists]


def draw_list(listed: DrawList, program: Program, reads: Bindings, view: int) -> Draw:
    page = listed.page
    draw = Draw(
        program.vertex,
        program.fragment,
        listed.of(view),
        program.raster,
        reads={**listed.bindings, **program.inputs.bindings, **reads},
        constants={"POSED": page.moving, **program.inputs.constants},
        push=np.array([view, page.first_slot], np.uint32),
    )
    if listed.merged:
        return draw
    streams, raster = (page.vertices.buffer, page.instances.buffer), replace(program.raster, streams=STREAMS)
    return replace(draw, raster=raster, streams=streams, indices=page.indices.buffer)


def overlapped(
    lists: Sequence[DrawList], program: Program, in_parts: bool = False, view: int = 0
) -> list[Draw]:
    """As `draws`, with flush hints: lavapipe rasterises each page, or each part, while it bins the next."""
    return [
        replace(draw, what=listed.in_parts(view) if in_parts else [listed.of(view)])
        for listed, draw in zip(lists, draws(lists, program, view=view), strict=True)
    ]
