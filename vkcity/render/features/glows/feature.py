"""Points of light: lamps, beacons and traffic lights, as soft dots that never shrink below a pixel."""

from vkcity.gpu.descriptors import Bindings
from vkcity.gpu.drawing import Target
from vkcity.gpu.graph import FrameGraph
from vkcity.gpu.passes import Condition
from vkcity.gpu.pipelines import Raster
from vkcity.gpu.resources import Image
from vkcity.render.culling import cull
from vkcity.render.draw_lists import Views
from vkcity.render.drawing import Program, draws
from vkcity.render.page import Page
from vkcity.render.pyramid import Pyramid

SMALLEST_GLOW = 1.6  # Its radius in pixels. Culling allows for this much spill.

GLOWS = Program("glows/glow", "glows/glow", Raster(depth_test="GREATER", blend="add"))


def draw_glows(
    graph: FrameGraph,
    pages: list[Page],
    views: Views,
    pyramid: Pyramid | None,
    context: Bindings,
    picture: Image,
    depth: Image,
    culling_live: Condition,
) -> None:
    with graph.section("glows"):
        with graph.section(when=culling_live):
            listed = cull(graph, pages, views, pyramid=pyramid)
        graph.render(draws(listed, GLOWS, context), [Target(picture)], Target(depth))
