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
from vkcity.model.material_table import Needs
from vkcity.model.meshes import VERTEX
from vkcity.render.draw_lists import DrawList
from vkcity.render.layouts import GPU_INSTANCE, TALLY
from vkcity.render.page import Page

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
    twin_for: Needs | None = None  # A page with this need is drawn by the shaders NAME_table instead.


def casting(vertex: str, raster: Raster) -> Program:
    """A program for shadow maps, which writes depth alone and leaves out holes."""
    return Program(vertex, None, raster, twin_for=Needs.HOLES)


CASTERS = casting("geometry/depth", replace(OPAQUE, depth_clamp=True, depth_bias=(0.0, -1.5)))
SURFACES = Program("geometry/surface", "geometry/surface", twin_for=Needs.ROW)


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
    program = twin_of(program, page)
    draw = Draw(
        program.vertex,
        program.fragment,
        listed.of(view),
        program.raster,
        reads={**listed.bindings, **program.inputs.bindings, **reads},
        constants={**page.posing, **program.inputs.constants},
        push=np.array([view, page.first_slot], np.uint32),
    )
    if listed.merged:
        return draw
    streams, raster = (page.vertices.buffer, page.instances.buffer), replace(program.raster, streams=STREAMS)
    return replace(draw, raster=raster, streams=streams, indices=page.indices.buffer)


def twin_of(program: Program, page: Page) -> Program:
    """The program itself, or its twin that reads the table of materials, if this page needs that."""
    if not (page.materials and program.twin_for and program.twin_for in page.needs):
        return program
    constants = {**page.materials.constants, "CUTS_OUT": Needs.HOLES in page.needs}
    return program._replace(
        vertex=f"{program.vertex}_table",
        fragment=f"{program.fragment}_table" if program.fragment else "materials/cut_out",
        inputs=program.inputs | ShaderInputs(page.materials.bindings, constants),
    )


def overlapped(
    lists: Sequence[DrawList], program: Program, in_parts: bool = False, view: int = 0
) -> list[Draw]:
    """As `draws`, with flush hints: lavapipe rasterises each page, or each part, while it bins the next."""
    return [
        replace(draw, what=listed.in_parts(view) if in_parts else [listed.of(view)])
        for listed, draw in zip(lists, draws(lists, program, view=view), strict=True)
    ]
