"""Draws the quadtree's leaves: the nearest, the depth pyramid, then what they leave in sight."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from vkcity.arrays import Floats
from vkcity.gpu.drawing import DRAW_COMMAND, Draw, Indirect
from vkcity.gpu.graph import FrameGraph
from vkcity.gpu.passes import Condition
from vkcity.gpu.pipelines import Raster, Stream
from vkcity.gpu.resources import Buffer
from vkcity.render.culling import CULL_JOB
from vkcity.render.draw_lists import Views
from vkcity.render.features.planets.layouts import CELLS, GLOBE, LEAF, PATCH_GROUP_SIZE
from vkcity.render.features.planets.pool import PatchBuilder, PatchPool
from vkcity.render.layouts import TALLY
from vkcity.render.pyramid import Pyramid, build_pyramid, pyramid_bindings
from vkcity.render.targets import RenderTargets
from vkcity.scene.camera import Point
from vkcity.scene.planets import MOST_PLANETS
from vkcity.scene.settings import Render
from vkcity.world.planets.kinds import PALETTE
from vkcity.world.planets.quadtree import MOST_LEAVES
from vkcity.world.planets.relief import RELIEF
from vkcity.world.planets.system import Body, Standing

LISTED = np.dtype([("index", "u4")])  # The draw's per-instance stream: the leaves that passed culling.
OPAQUE = Raster((Stream(LISTED, per_instance=True),), cull="BACK", depth_test="GREATER", depth_write=True)
OCCLUDER_SHARE = 0.45  # Of the leaves, the finest first.
# A flat cell sags under the sphere by less than (its distance / CELLS) ** 2 / this many radii, and past
# COARSEST_DISTANCE radii cells grow no larger.
SAG_DIVISOR, COARSEST_DISTANCE = 2.0, 1.5
SAG_MARGIN = 2.0  # Metres.


class PatchList(NamedTuple):
    """One instanced draw, the leaf of each of its instances, and a TALLY."""

    command: Buffer
    survivors: Buffer
    tally: Buffer


class Patches:
    def __init__(self, graph: FrameGraph, pool: PatchPool, camera: Views, settings: Render) -> None:
        self._graph, self._pool, self._culling = graph, pool, settings.culling
        self._tables = tables = pool.tables_for(CELLS[settings.quality])
        bodies = pool.system.bodies
        self._leaves, self._globes = np.zeros(MOST_LEAVES, LEAF), np.zeros(len(bodies), GLOBE)
        self._leaves_of: NDArray | None = None  # The tree's leaves, when the next two were made.
        self._anchors, self._planets = np.zeros((0, 3)), np.zeros(0, int)
        self._spans = np.zeros((2, 2), np.uint32)  # Each phase's first leaf, and how many.
        self._groups = np.ones((2, 3), int)
        reliefs = np.array([body.relief for body in bodies], RELIEF)
        palettes = np.array([body.kind.palette for body in bodies], PALETTE)
        self._reads = {
            "Views": camera.buffer,
            "Points": tables.points,
            "Patchs": tables.patches,
            "Bounds": tables.bounds,
            "Leafs": graph.values(self._leaves),
            "Globes": graph.values(self._globes),
            "Reliefs": graph.values(reliefs, MOST_PLANETS * RELIEF.itemsize),
            "Palettes": graph.values(palettes, MOST_PLANETS * PALETTE.itemsize),
        }
        self._builder = PatchBuilder(graph, pool, tables, self._reads)
        self.lists: list[PatchList] = []  # What each phase draws.

    def draw(
        self, targets: RenderTargets, shader: str, culling_live: Condition, push: NDArray | None = None
    ) -> None:
        graph = self._graph

        def drawing(listed: PatchList) -> list[Draw]:
            what, constants = Indirect(listed.command), {"CELLS": self._pool.cells}
            geometry = [listed.survivors], self._tables.indices
            return [Draw(shader, shader, what, OPAQUE, self._reads, constants, push, *geometry)]

        with graph.section("cull occluders", culling_live):
            occluders = self._cull(0, None)
        with graph.section("draw occluders"):
            targets.draw(drawing(occluders), clear=True)
        with graph.section("depth pyramid", culling_live):
            pyramid = build_pyramid(graph, targets.depth) if self._culling == "occlusion" else None
        with graph.section("cull the rest", culling_live):
            the_rest = self._cull(1, pyramid)
        with graph.section("draw the rest"):
            targets.draw(drawing(the_rest))

    def _cull(self, phase: int, pyramid: Pyramid | None) -> PatchList:
        graph = self._graph
        visible, tally = graph.buffer(MOST_LEAVES // 8), graph.buffer(TALLY.itemsize)
        command, survivors = graph.buffer(DRAW_COMMAND.itemsize), graph.buffer(MOST_LEAVES * LISTED.itemsize)
        reads = {**self._reads, "Span": graph.values(self._spans[phase])}
        job = np.zeros((), CULL_JOB)
        job["frustum"], job["pyramid"] = self._culling != "none", pyramid is not None
        graph.zero(visible)
        graph.zero(tally)
        graph.compute(
            "planets/patches/cull",
            reads={**reads, **pyramid_bindings(graph, pyramid, self._tables.bounds)},
            writes={"Visible": visible, "Tallies": tally},
            groups=self._groups[phase],
            constants={"CELLS": self._pool.cells, "HORIZON": self._culling == "occlusion"},
            push=job,
        )
        graph.compute(
            "planets/patches/compact",
            reads={**reads, "Visible": visible, "Tallies": tally},
            writes={"Survivors": survivors, "Commands": command},
            groups=self._groups[phase],
            constants={"CELLS": self._pool.cells},
        )
        self.lists.append(PatchList(command, survivors, tally))
        return self.lists[-1]

    def update(self, centres: Floats, standing: Standing) -> None:
        """`centres` are relative to the eye. Subtracting in float64 keeps the ground from jittering."""
        self._builder.update()
        if self._pool.tree.leaves is not self._leaves_of:
            self._list_leaves()
        self._leaves["anchor"][: len(self._planets)] = self._anchors + centres.take(self._planets, 0)
        focus, cells = self._pool.focus, self._pool.cells
        planets = self._pool.system.bodies, centres.tolist(), focus.ups.tolist(), focus.altitudes.tolist()
        is_buried = standing.altitude < -SAG_MARGIN
        rows = zip(*planets, standing.distances, strict=True)
        self._globes[:] = [globe(*planet, cells, is_buried) for planet in rows]

    def _list_leaves(self) -> None:
        tree = self._pool.tree
        self._leaves_of = slots = tree.leaves
        self._planets = tree.planets[slots]
        self._anchors = (tree.anchors.take(slots, 1) * self._pool.system.radii[self._planets]).T.copy()
        self._leaves["slot"][: len(slots)] = slots
        occluders = int(len(slots) * OCCLUDER_SHARE)
        self._spans[:] = (0, occluders), (occluders, len(slots) - occluders)
        self._groups[:, 0] = self._spans[:, 1] // PATCH_GROUP_SIZE + 1


def globe(
    body: Body, centre: Point, up: Point, altitude: float, distance: float, cells: int, is_buried: bool
) -> tuple:
    """A GLOBE record. Horizon culling is off for an eye under the ground."""
    radius, lowest = body.settings.radius, body.lowest
    lift = [-middle - part * radius for middle, part in zip(centre, up, strict=True)]
    to_horizon = min(abs(distance**2 - lowest**2), (COARSEST_DISTANCE * radius) ** 2)
    covered = lowest - SAG_MARGIN - to_horizon / cells**2 / (SAG_DIVISOR * radius)
    horizon = math.pi if is_buried else math.acos(covered / max(distance, covered))
    return lift, altitude * radius, up, radius, lowest - radius, radius - covered, horizon, 0
