"""Culling in compute: regions, their instances, then clusters and triangles, into indirect draws.

Draws come out in the page's order, whatever order the GPU works in. Where two surfaces meet at exactly the
same depth the first drawn wins, so this keeps a picture the same from run to run and with culling off.
"""

from enum import IntEnum

import numpy as np

from vkcity.gpu.drawing import DRAW_COMMAND
from vkcity.gpu.graph import FrameGraph, GroupsIn
from vkcity.gpu.resources import Buffer
from vkcity.render import layouts
from vkcity.render.clusters import CLUSTER, CULLED_INDICES, MOST_CLUSTERS
from vkcity.render.draw_lists import PARTS, WORD, DrawList, Views, merge
from vkcity.render.layouts import MOST_VIEWS, TALLY, VIEW
from vkcity.render.page import Page
from vkcity.render.pyramid import Pyramid, pyramid_bindings

GROUP_SIZE = 64
DISPATCH_BYTES = 12

# The header of the list of regions that passed. The first three fields are indirect dispatches.
WORK_HEAD = np.dtype([
    ("region_groups", "u4", 3),
    ("thread_groups", "u4", 3),
    ("cluster_groups", "u4", 3),
    ("count", "u4"),
    ("clusters_wanted", "u4"),  # Of all the regions,
    ("clusters", "u4"),  # and of those that found room.
])  # fmt: skip
WORK_ITEM = np.dtype([("region", "u4"), ("view", "u4"), ("first_cluster", "u4")])
CULL_JOB = np.dtype([
    ("phase", "u4"),
    ("frustum", "u4"),  # Whether to test against it.
    ("pyramid", "u4"),
    ("region_capacity", "u4"),
    ("command_capacity", "u4"),
    ("first_culled", "u4"),  # Where in the page's indices those of the triangles that pass go.
])  # fmt: skip


class Phase(IntEnum):
    """Which instances to list. Occluders are chosen by size, height and the eye alone, never by history."""

    ALL = 0
    OCCLUDERS = 1
    THE_REST = 2


def make_views(graph: FrameGraph, count: int = 1) -> Views:
    records = np.zeros(count, VIEW)
    return Views(records, graph.values(records, MOST_VIEWS * VIEW.itemsize))


def cull(
    graph: FrameGraph,
    pages: list[Page],
    views: Views,
    phase: Phase = Phase.ALL,
    pyramid: Pyramid | None = None,
    frustum: bool = True,
    triangles: bool = False,
) -> list[DrawList]:
    """List what each view may see. A pyramid belongs to the first view, and is tested for it alone.

    `triangles` also culls within large meshes. It is for the camera's two phases alone.
    """
    return [merge(graph, cull_page(graph, page, views, phase, pyramid, frustum, triangles)) for page in pages]


def count_regions(graph: FrameGraph, page: Page, view_count: int) -> Buffer:
    """A buffer, refreshed each frame, with an indirect dispatch over the page's regions and their count."""
    record = np.array([0, view_count, 1, 0], np.uint32)

    def refresh() -> None:
        record[3] = count = int(page.region_count[0])
        record[0] = -(-count // GROUP_SIZE)

    return graph.values(record, refresh=refresh)


def cull_page(
    graph: FrameGraph,
    page: Page,
    views: Views,
    phase: Phase = Phase.ALL,
    pyramid: Pyramid | None = None,
    frustum: bool = True,
    triangles: bool = False,
) -> DrawList:
    """As `cull`, but kernels may still change the list, which must go through `merge` before it is drawn."""
    view_count, capacity = len(views.records), page.instances.capacity + triangles * MOST_CLUSTERS
    most_work = page.region_capacity * view_count
    work = graph.buffer(WORK_HEAD.itemsize + most_work * WORK_ITEM.itemsize)
    writes = {
        "Work": work,
        "Chosen": graph.buffer(most_work * layouts.REGION_SIZE * 4),
        "RunCounts": graph.buffer(most_work * 4),
        "Tallies": graph.buffer(view_count * TALLY.itemsize),
        "Commands": graph.buffer(view_count * capacity * DRAW_COMMAND.itemsize),
        "Clusters": graph.buffer(triangles * MOST_CLUSTERS * CLUSTER.itemsize),
    }
    region_count = count_regions(graph, page, 1 if views.by_layer else view_count)
    reads = pyramid_bindings(graph, pyramid, page.regions) | {
        "Views": views.buffer,
        "Regions": page.regions,
        "RegionCount": region_count,
        "Instances": page.instances.buffer,
        "Meshes": page.meshes.buffer,
    }
    first_culled = (phase is Phase.THE_REST) * CULLED_INDICES
    job = np.array((phase, frustum, bool(pyramid), page.region_capacity, capacity, first_culled), CULL_JOB)
    graph.zero(work, WORK_HEAD.itemsize)
    graph.zero(writes["RunCounts"])
    graph.zero(writes["Tallies"])
    if graph.device.traits.counted_draws:
        writes["PartCounts"] = graph.buffer(view_count * PARTS * WORD)
        graph.zero(writes["PartCounts"])
    a_group_each, a_thread_each, a_cluster_each = (GroupsIn(work, at * DISPATCH_BYTES) for at in range(3))
    steps = {
        "cull/regions": GroupsIn(region_count),
        "cull/instances": a_group_each,
        "cull/count": a_thread_each,
        "cull/emit": a_thread_each,
    }
    if triangles:
        steps["cull/triangles"] = a_cluster_each
        reads |= {"Vertices": page.vertices.buffer, "ClusterBounds": page.bounds.buffer}
        writes["Indices"] = page.indices.buffer
    constants = {
        "ONE_VIEW": view_count == 1,
        "BY_LAYER": views.by_layer,
        "CULLS_TRIANGLES": triangles,
        **page.posing,
    }
    for shader, groups in steps.items():
        graph.compute(shader, reads=reads, writes=writes, groups=groups, constants=constants, push=job)
    results = writes["Commands"], writes["Tallies"], writes.get("PartCounts")
    return DrawList(page, views, capacity, *results)
