"""Per-object shadows of what moves out of doors, at any distance and without touching the cascades.

Each instance whose shadow can show is drawn from the sun into a tile of its own, about as fine as the picture
is there. Then its shadow volume is drawn from the camera, and marks in a mask the pixels that the tile
hides. So the cost follows the instances in sight and the pixels near their shadows.
"""

from dataclasses import replace
from functools import partial

import numpy as np

from vkcity.gpu.descriptors import Bindings
from vkcity.gpu.drawing import DRAW_COMMAND, Draw, Indirect, Target
from vkcity.gpu.graph import FrameGraph, GroupsIn, groups_for
from vkcity.gpu.passes import Condition
from vkcity.gpu.pipelines import Raster
from vkcity.gpu.resources import Buffer, Image, Sampled
from vkcity.render.culling import CULL_JOB
from vkcity.render.draw_lists import DrawList, Views, merge
from vkcity.render.drawing import OPAQUE, casting, draws
from vkcity.render.features.object_shadows.layouts import HEAD, SMALLEST_TILE, VOLUME
from vkcity.render.layouts import REGION_SIZE, TALLY
from vkcity.render.page import Page
from vkcity.render.pyramid import Pyramid
from vkcity.render.views import Size

SMALLEST_ATLAS, LARGEST_ATLAS = 512, 4096
TILES_ACROSS = {"high": 4, "low": 8}  # How many of the largest tiles fit across the atlas.
MASK = "R8_UNORM"
GROUPS_OFFSET = DRAW_COMMAND.itemsize

# Only the far side of a volume is drawn, so that it shows from within too.
SIDES = np.array([(0, 2, 6, 4), (1, 5, 7, 3), (0, 4, 5, 1), (2, 3, 7, 6), (0, 1, 3, 2), (4, 6, 7, 5)])
CORNERS = np.ascontiguousarray(SIDES[:, (0, 1, 2, 0, 2, 3)], np.uint32)
FAR_SIDE = Raster(cull="FRONT", blend="add")
INTO_TILES = casting("object_shadows/tile", replace(OPAQUE, depth_clamp=True, depth_bias=(0.0, -2.0)))


class ShadowVolumes:
    """`reads` are those of shading: the picture's depths and distances, and the FRAME_BLOCK record."""

    def __init__(
        self,
        graph: FrameGraph,
        page: Page,
        camera: Views,
        reads: Bindings,
        size: Size,
        quality: str,
        sample_width: float = 1.0,
    ) -> None:
        self._graph, self._page, self._camera, self._size = graph, page, camera, size
        side = min(max(1 << (round(size[1] / sample_width) - 1).bit_length(), SMALLEST_ATLAS), LARGEST_ATLAS)
        largest_level = (side // TILES_ACROSS[quality] // SMALLEST_TILE).bit_length() - 1
        self._constants, self._side = {"ATLAS_SIZE": side, "LARGEST_LEVEL": largest_level}, side
        self._groups, self._job = np.ones(3, np.uint32), np.zeros(1, CULL_JOB)
        self._may_occlude: Condition = lambda: False
        self.volumes = graph.buffer(page.instances.capacity * VOLUME.itemsize)
        self.commands = graph.buffer(page.instances.capacity * DRAW_COMMAND.itemsize)
        self._tally = graph.buffer(TALLY.itemsize)  # Only its commands are counted.
        own = {"Views": camera.buffer, "Instances": page.instances.buffer, "Volumes": self.volumes}
        self._reads = {**reads, **own}

    def add_mask(self, pyramid: Pyramid | None, culling_live: Condition) -> Image:
        """Returns an image of the share of the sun that moving instances block at each pixel."""
        graph, mask = self._graph, self._graph.image(self._size, MASK)
        tiles = graph.image((self._side, self._side), "D16_UNORM")
        self._may_occlude = culling_live if pyramid else self._may_occlude
        with graph.section("seat shadows"):
            head = self.add_allocation(pyramid)
        with graph.section("tile shadows"):
            listed = DrawList(
                self._page, self._camera, self._page.instances.capacity, self.commands, self._tally
            )
            [casters] = draws([merge(graph, listed)], INTO_TILES, self._reads)
            casters = replace(casters, constants={**casters.constants, **self._constants})
            graph.render([casters], depth=Target(tiles, clear=True))
        with graph.section("moving shadows"):
            shader, reads = "object_shadows/volume", {**self._reads, "Commands": self.commands}
            reads["tiles"] = Sampled(tiles, "compare")
            corners = graph.values(CORNERS)
            volumes = Draw(shader, shader, Indirect(head), FAR_SIDE, reads, self._constants, indices=corners)
            graph.render([volumes], [Target(mask, clear=True)])
        return mask

    def add_allocation(self, pyramid: Pyramid | None) -> Buffer:
        """Give each caster a tile of the atlas: fill `volumes` and `commands`, and return their HEAD."""
        graph, page = self._graph, self._page
        head = graph.values(np.array([(CORNERS.size, 0, 0, (0, 1, 1), 0, 0)], HEAD))
        keys = graph.buffer(groups_for([page.instances.capacity], REGION_SIZE)[0] * REGION_SIZE * 4)
        reads = {
            **self._reads,
            "Regions": page.regions,
            "Meshes": page.meshes.buffer,
            "Volumes": page.regions,  # Never read here, nor is the pyramid where there is none.
            "Pyramid": pyramid.texels if pyramid else page.regions,
        }
        kernel = partial(graph.compute, constants=self._constants, push=self._job)
        writes = {"Head": head, "Listing": keys}
        kernel("object_shadows/list", reads=reads, writes=writes, groups=self._groups)
        writes = {
            "Head": head,
            "Allocated": self.volumes,
            "Commands": self.commands,
            "Tallies": self._tally,
        }
        graph.zero(self._tally)
        groups = GroupsIn(head, GROUPS_OFFSET)
        kernel("object_shadows/allocate", reads={**reads, "Keys": keys}, writes=writes, groups=groups)
        return head

    def update(self) -> None:
        self._groups[0], self._job["pyramid"] = self._page.region_count[0], self._may_occlude()
