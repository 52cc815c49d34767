"""Draws the world from the camera: occluders, the depth pyramid, then what they leave in sight."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from vkcity.gpu.descriptors import Bindings
from vkcity.gpu.drawing import Draw
from vkcity.gpu.graph import FrameGraph
from vkcity.gpu.passes import Condition
from vkcity.gpu.pipelines import Raster, Stream
from vkcity.model.meshes import VERTEX
from vkcity.render.culling import Phase, cull
from vkcity.render.draw_lists import DrawList, Views
from vkcity.render.layouts import LISTED
from vkcity.render.page import Page
from vkcity.render.pyramid import Pyramid, build_pyramid
from vkcity.render.targets import RenderTargets

STREAMS = (Stream(VERTEX), Stream(LISTED, per_instance=True))
OPAQUE = Raster(cull="BACK", depth_test="GREATER", depth_write=True)


class Program(NamedTuple):
    vertex: str
    fragment: str | None
    raster: Raster = OPAQUE


class Drawn(NamedTuple):
    lists: list[DrawList]
    pyramid: Pyramid | None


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
        reads={**listed.bindings, **reads},
        constants={"POSED": page.moving},
        push=np.array([view, page.first_slot], np.uint32),
    )
    if listed.merged:
        return draw
    streams, raster = (page.vertices.buffer, listed.survivors), replace(program.raster, streams=STREAMS)
    return replace(draw, raster=raster, streams=streams, indices=page.indices.buffer)


def overlapped(
    lists: Sequence[DrawList], program: Program, in_parts: bool = False, view: int = 0
) -> list[Draw]:
    """As `draws`, with flush hints: lavapipe rasterises each page, or each part, while it bins the next."""
    return [
        replace(draw, what=listed.in_parts(view) if in_parts else [listed.of(view)])
        for listed, draw in zip(lists, draws(lists, program, view=view), strict=True)
    ]


def draw_world(
    graph: FrameGraph,
    pages: list[Page],
    camera: Views,
    culling: str,
    culling_live: Condition,
    program: Program,
    targets: RenderTargets,
    walls: Sequence[Draw] = (),
    holes: Sequence[Draw] = (),
    has_terrain: bool = False,
) -> Drawn:
    """Both phases run with culling off too, so that the order of drawing stays the same.

    Moving pages come last. With pierced `walls`, which are drawn first, the one before them holds interiors,
    and `holes` in the ground are drawn just before that.
    """

    frustum = culling != "none"
    with graph.section("cull occluders", culling_live):
        still = [page for page in pages if not page.moving]
        occluders = cull(graph, still, camera, Phase.OCCLUDERS, frustum=frustum)
    with graph.section("draw occluders"):
        targets.draw([*walls, *overlapped(occluders, program, in_parts=has_terrain)], clear=True)
    with graph.section("depth pyramid", culling_live):
        pyramid = build_pyramid(graph, targets.depth) if culling == "occlusion" else None
    with graph.section("cull the rest", culling_live):
        the_rest = cull(graph, pages, camera, Phase.THE_REST, pyramid, frustum)
    with graph.section("draw the rest"):
        outdoors = the_rest[: len(still) - bool(walls)]
        before, after = overlapped(outdoors, program, True), overlapped(the_rest[len(outdoors) :], program)
        targets.draw([*before, *holes, *after])
    return Drawn(occluders + the_rest, pyramid)
