"""The stencilled walls against the same walls drawn whole, with `discard` wherever a pane is."""

import numpy as np
import pytest

from tests.render.interiors.samples import SIZE, camera, scene
from vkcity.gpu import transfer
from vkcity.gpu.drawing import Target
from vkcity.gpu.graph import FrameGraph
from vkcity.gpu.shaders import Shaders
from vkcity.model.instances import Layer
from vkcity.model.plane import pairs
from vkcity.model.rotations import headings_of
from vkcity.render.drawing import OPAQUE, Program, draws
from vkcity.render.features.geometry.walls import PiercedWalls
from vkcity.render.layouts import GPU_INSTANCE, VIEW
from vkcity.render.page import Page
from vkcity.render.programs import generated
from vkcity.render.regions import pack
from vkcity.render.views import perspective, view_record
from vkcity.world.world import World

VERTEX = """
#include "geometry/mapping.glsl"
layout(location = 0) out vec2 uv;
layout(location = 1) flat out uvec2 wall;
void main() {
    Mapping mapping = map_vertex(placed_normal());
    uv = mapping.uv;
    wall = uvec2(mapping.material, instance_index + 1u);
    gl_Position = to_clip(placed_position());
}
"""
PLAIN = """
layout(location = 1) flat in uvec2 wall;
layout(location = 0) out float number;
void main() { number = float(wall.y); }
"""
# It finds panes as the faked windows do, and not from the meshes. GROWTH is in bays and floors.
DISCARDING = """
#include "common/material.glsl"
#include "generated/windows.glsl"
layout(location = 0) in vec2 uv;
layout(location = 1) flat in uvec2 wall;
layout(location = 0) out float number;
void main() {
    vec3 shape = window_shape(pattern_of(wall.x));
    vec2 at = fract(uv);
    bool is_pane = abs(at.x - 0.5) < 0.5 * shape.x + GROWTH
        && at.y > shape.y - GROWTH && at.y < shape.z + GROWTH;
    if (is_pane && uv.y > 1.0 && uv.y < 3.0 && !has_flag(wall.x, FACADE_BLANK)) discard;
    number = float(wall.y);
}
"""
# The same for a lining, from a table of rectangles and the sheets that they lie on.
LINING = """
uniform usamplerBuffer Panes;
layout(location = 0) in vec2 uv;
layout(location = 1) flat in uvec2 wall;
layout(location = 0) out float number;
void main() {
    for (int pane = 0; pane < textureSize(Panes) / 2; pane++) {
        vec4 bounds = uintBitsToFloat(texelFetch(Panes, 2 * pane)) + vec4(-1, -1, 1, 1) * GROWTH * 0.1;
        bool is_own = texelFetch(Panes, 2 * pane + 1).x == wall.y;
        if (is_own && all(greaterThan(uv, bounds.xy)) && all(lessThan(uv, bounds.zw))) discard;
    }
    number = float(wall.y);
}
"""


@pytest.fixture(scope="module")
def world():
    return World(scene())


def outer_walls(world, buildings):
    envelopes = (world.interiors.envelope(building) for building in buildings)
    return [b for envelope in envelopes for b in envelope.outside([1, 2]) if b.layers == Layer.PIERCED]


def pictures(device, batches, view, reference=DISCARDING, panes=None):
    """Which wall each pixel shows: by stencil, and by discard with panes a little too small and too large."""
    sources = {"test.vert": VERTEX, "stencil.frag": PLAIN}
    sources |= {
        f"{name}.frag": reference.replace("GROWTH", by) for name, by in (("a", "(-2e-3)"), ("b", "2e-3"))
    }
    page = Page(device, 1)
    for batch in batches:
        if len(batch.instances):
            page.add(0, batch, pack(batch.instances))
    page.commit()
    with FrameGraph(device, Shaders(generated() | sources)) as graph:
        walls, reads = PiercedWalls(graph, page, True, lambda: True), {}
        walls.aim(np.array([view_record(perspective(view, SIZE), view.eye, 0, SIZE)], VIEW))
        if panes:
            table = panes(transfer.download(page.instances.buffer, GPU_INSTANCE)[: len(batches[0].instances)])
            reads["Panes"] = graph.buffer(table.nbytes)
            transfer.upload(reads["Panes"], table)
        passes = [walls.draws(Program("test", "stencil"))]
        passes += [draws(walls.lists, Program("test", name, OPAQUE), reads) for name in "ab"]
        targets = [graph.image(SIZE, "R32_SFLOAT") for _ in passes]
        for calls, target in zip(passes, targets, strict=True):
            graph.render(calls, [Target(target, True)], Target(graph.image(SIZE, "D32_SFLOAT_S8_UINT"), True))
        graph.run().wait()
        found = []
        for target in targets:
            with transfer.texels(target, np.float32) as texels:
                found.append(texels[..., 0].astype(int))
    page.close()
    return found


def assert_alike(stencil, smaller, larger):
    away_from_edges = smaller == larger
    assert away_from_edges.mean() > 0.9
    assert np.array_equal(stencil[away_from_edges], smaller[away_from_edges])


def test_buildings_that_overlap_on_screen(device, world):
    records, outlines = world.source.buildings.records, world.source.buildings.outlines
    plan = world.interiors.plan(world.landmark)
    doors = outlines.points[records["entrance_edge"]]
    nearest = np.argsort(np.hypot(*(doors - doors[world.landmark]).T))[:12].tolist()
    batches, middle = outer_walls(world, nearest), np.reshape(plan.bounds, (2, 2)).mean(axis=0)
    overlapping = 0
    for x, z in middle + np.array([(40, 3), (-40, 3), (3, 30), (3, -30)]):
        view = camera(plan, 0, (x, 6, z), (middle[0], 6, middle[1]))
        stencil, *references = pictures(device, batches, view)
        assert_alike(stencil, *references)
        # Other buildings show through the tower's panes.
        first = outer_walls(world, [world.landmark])
        pierced, unpierced, _ = pictures(device, first, view, PLAIN)
        overlapping += ((unpierced > 0) & (pierced == 0) & (stencil > 0)).sum()
    assert overlapping > 500


def lining(world):
    """A floor's inner face, and a function that lists its panes by the plan's own measures."""
    envelope, plan = world.interiors.envelope(world.landmark), world.interiors.plan(world.landmark)
    batch, (edges, bounds, _), outline = (
        envelope.inside(1)[0],
        envelope.openings(1),
        plan.floors[1].shell.outline,
    )

    def panes(instances):
        ends = plan.frame.to_world(
            outline.points[edges, None] + outline.edges[edges, None] * bounds[:, ::2, None]
        )
        sheets = batch.instances[edges]
        offsets = np.einsum("nij,nj->ni", ends - sheets["position"][:, None, ::2], pairs(headings_of(sheets)))
        table = np.zeros((len(edges), 8), np.float32)
        table[:, 0:4:2], table[:, 1:4:2] = (
            offsets / sheets["size"][:, :1] + 0.5,
            bounds[:, 1::2] / plan.floor_height,
        )
        table.view(np.uint32)[:, 4] = np.argsort(instances["mesh"])[edges] + 1
        return table

    return plan, batch, panes


def test_a_corner_room_through_two_windows(device, world):
    plan, inner, panes = lining(world)
    x0, z0, *_ = plan.bounds
    view = camera(plan, 1, (x0 + 5, 1.7, z0 - 3), (x0, 1.7, z0 + 3))
    outer = outer_walls(world, [world.landmark])
    near, far = pictures(device, outer, view), pictures(device, [inner], view, LINING, panes)
    both = pictures(device, [inner, *outer], view)[0]
    # The lining lies behind the outer wall, and shows only through its panes.
    count = len(inner.instances)
    assert_alike(both, *(np.where(near[n] > 0, near[n] + count, far[n]) for n in (1, 2)))
    assert ((both > 0) & (both <= count)).sum() > 200
    assert both[SIZE[1] // 2, SIZE[0] // 3 : SIZE[0] // 2].min() == 0


def test_the_view_from_inside(device, world):
    plan, inner, panes = lining(world)
    x0, z0, x1, z1 = plan.bounds
    for target in ((x0, 1.2, z0), (x1, 1.6, z0), (x1, 3, z1)):
        view = camera(plan, 1, (x0 + 3, 1.6, z0 + 4), target)
        stencil, *references = pictures(device, [inner], view, LINING, panes)
        assert_alike(stencil, *references)
        assert 0.02 < (stencil > 0).mean() < 0.8
