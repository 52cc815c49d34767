"""Keeps the chunks around the camera meshed and listed.

Every node of the octree has its meshes, not only the leaves. So a node is drawn until all its children are
there, and the far shadow cascades draw coarse nodes, which seldom change.
"""

import math
from collections import deque
from contextlib import closing
from itertools import compress
from time import perf_counter
from typing import TYPE_CHECKING, cast

from vkcity.errors import InputError
from vkcity.model.instances import Layer
from vkcity.render.context import FrameContext
from vkcity.render.feature import RenderFeature
from vkcity.render.features.sun_shadows.layouts import CASCADE_LAYERS, NEAREST_RECEIVERS
from vkcity.render.features.terrain import mesher
from vkcity.render.features.terrain.mesher import MOST_BRICKS, USUAL_VERTICES, Brick, ChunkMesher, MeshingJob
from vkcity.render.page import Capacity
from vkcity.scene.settings import Render
from vkcity.world.terrain import octree
from vkcity.world.terrain.chunks import Recipe, bounds, recipes, touched_by
from vkcity.world.terrain.octree import TOP_LEVEL, Node, Spot
from vkcity.world.world import World

if TYPE_CHECKING:  # It imports Numba, which is slow.
    from vkcity.world.sources.terrain import TerrainSource

CAPACITY = Capacity(
    4_096, vertices=1 << 20, indices=mesher.INDICES_A_VERTEX << 20, meshes=4_096, regions=2_048
)
NODES_AT_ONCE = 256
LAST_OCCLUDING_LEVEL = 7  # Out to a few kilometres, since hills hide most of the mountains behind them.
# The finest level that each cascade draws: the finest that it can shade.
FINEST_CASTERS = [octree.finest_level_beyond(distance) for distance in NEAREST_RECEIVERS]


def layers_of(level: int, is_leaf: bool) -> int:
    cascades = zip(CASCADE_LAYERS, FINEST_CASTERS, strict=True)
    casts = sum(layer for layer, finest in cascades if level == finest or (is_leaf and level > finest))
    return casts | is_leaf * (Layer.SOLID | Layer.OCCLUDER * (level <= LAST_OCCLUDING_LEVEL))


LAYERS = [[int(layers_of(level, is_leaf)) for is_leaf in (False, True)] for level in range(TOP_LEVEL + 1)]


class Terrain(RenderFeature):
    draws_flat = True

    @staticmethod
    def is_wanted(world: World) -> bool:
        return bool(world.scene.terrain)

    def open(self) -> None:
        self._field = cast("TerrainSource", self.world.source).field
        self._page = self.scene.open_terrain(CAPACITY)
        self._mesher = self.closing.enter_context(closing(ChunkMesher(self._page, shaded=True)))
        self._state: tuple[Spot, int, bool] = ((), 0, True)
        self._tree: dict[Node, list[Node]] = {}
        self.bricks: dict[Node, list[Brick]] = {}
        self._outdated: set[Node] = set()  # Drawn until they are made again.
        self._unplanned: deque[Node] = deque()
        self._planned: deque[tuple[Node, Recipe]] = deque()
        self._job: MeshingJob | None = None
        self._retired: list[Brick] = []
        self._listed: dict[Brick, tuple[Node, int]] = {}
        self._has_started_afresh = False
        self._meshed = 0  # Chunks, in this frame.

    def stream(self, context: FrameContext) -> bool:
        try:
            return self._stream(context, context.settings, context.deadline)
        except InputError:
            self._start_afresh()  # So that no later frame is drawn with chunks missing.
            raise

    def update(self, context: FrameContext) -> None:
        self.stats = {"chunks_meshed": self._meshed, "gpu_bytes": self._mesher.gpu_bytes}

    def _stream(self, context: FrameContext, settings: Render, deadline: float) -> bool:
        self._meshed = 0
        is_meshing = bool(self._job)
        self._finish_job()
        state = octree.spot_of(context.camera.eye), len(self._field.edits), settings.drop_buried
        if state != self._state:
            self._follow(*state)
        elif not (self._unplanned or self._planned or is_meshing):
            return True
        while self._planned or self._unplanned:
            if len(self._planned) < MOST_BRICKS and self._unplanned:
                self._plan()
            self._start_job(settings.drop_buried)
            if perf_counter() > deadline:
                break
        if deadline == math.inf:
            self._finish_job()
        self._list()
        return not (self._unplanned or self._planned)

    def _follow(self, spot: Spot, edits: int, drop_buried: bool) -> None:
        last_spot, last_edits, dropped = self._state
        self._state = spot, edits, drop_buried
        if spot != last_spot:
            self._tree = octree.tree(spot)
            for node in self.bricks.keys() - self._tree.keys():
                self._retired += self.bricks.pop(node)
        if drop_buried != dropped:
            self._outdated |= self.bricks.keys()
        if edits != last_edits:
            nodes = list(self.bricks)
            chunks = [node.chunk() for node in nodes]
            for edit in self._field.edits[last_edits:]:
                self._outdated.update(compress(nodes, touched_by(edit, chunks)))
        self._outdated &= self.bricks.keys()
        self._planned = deque(item for item in self._planned if item[0] in self._tree and edits == last_edits)
        planned = {node for node, _ in self._planned}
        missing = (node for node in self._tree if node not in self.bricks)
        self._unplanned = deque(node for node in (*sorted(self._outdated), *missing) if node not in planned)

    def _plan(self) -> None:
        nodes = [self._unplanned.popleft() for _ in range(min(NODES_AT_ONCE, len(self._unplanned)))]
        chunks = [node.chunk() for node in nodes]
        found = {recipe.chunk: recipe for recipe in recipes(self._field, chunks)}
        for node, chunk in zip(nodes, chunks, strict=True):
            if chunk in found:
                self._planned.append((node, found[chunk]))
            else:
                self._replace(node, [])

    def _start_job(self, drop_buried: bool) -> None:
        self._finish_job()
        # The page's free room may be in pieces too small for a job. Or it is simply full, so try once.
        if not self._page.vertices.has_room(MOST_BRICKS * USUAL_VERTICES) and not self._has_started_afresh:
            return self._start_afresh()
        batch, count = {}, 0
        while self._planned and (count := count + len(self._planned[0][1].pieces)) <= MOST_BRICKS:
            node, batch[node] = self._planned.popleft()
        if batch:
            self._job = self._mesher.start(list(batch.values()), drop_buried)
            self._meshed += len(batch)
            for node, bricks in zip(batch, self._job.bricks, strict=True):
                self._replace(node, bricks)

    def _start_afresh(self) -> None:
        self._retired += [brick for bricks in self.bricks.values() for brick in bricks]
        self.bricks, self._outdated, self._has_started_afresh = {}, set(), True
        self._planned, self._unplanned = deque(), deque(self._tree)

    def _finish_job(self) -> None:
        if job := self._job:
            self._job, run = None, job.run
            self._mesher.finish(job)
            if job.run is not run:  # It overflowed, so a frame may have cached shadows without it.
                self.scene.dirty.add(sum(CASCADE_LAYERS), *bounds([recipe.chunk for recipe in job.recipes]))
        while self._retired:
            self._mesher.free(self._retired.pop())

    def _replace(self, node: Node, bricks: list[Brick]) -> None:
        self._retired += self.bricks.get(node, [])
        self.bricks[node] = bricks
        self._outdated.discard(node)

    def _list(self) -> None:
        """Draw a node's children in its place once all are there, and tell the shadows what changed."""
        made, listed = self.bricks, {}
        row = [node for node in self._tree if node.level == TOP_LEVEL and node in made]
        for node in row:
            children = self._tree[node]
            is_leaf = not children or not all(map(made.__contains__, children))
            row += () if is_leaf else children
            for brick in made[node]:
                if (layers := LAYERS[node.level][is_leaf]) and not brick.is_empty:
                    listed[brick] = node, layers
        self._mark_dirty(listed)
        self._listed = listed
        self._has_started_afresh &= bool(self._planned or self._unplanned)
        order = sorted(listed, key=listed.__getitem__)
        regions = mesher.joined_regions(order)
        regions["layers"] = [listed[brick][1] for brick in order]
        self._page.relist(("terrain",), regions)

    def _mark_dirty(self, listed: dict[Brick, tuple[Node, int]]) -> None:
        nodes, changes = [], []
        for brick, (node, _) in (self._listed | listed).items():
            change = self._listed.get(brick, (node, 0))[1] ^ listed.get(brick, (node, 0))[1]
            if change and not brick.is_empty:
                nodes.append(node.chunk())
                changes.append(change)
        self.scene.dirty.add(changes, *bounds(nodes))
