"""The street lamps about the eye, as one storey with a regular grid. Each stands over its pool of light."""

import numpy as np

from vkcity.arrays import Records
from vkcity.model.instances import INSTANCE
from vkcity.render.features.lights import layouts
from vkcity.render.features.lights.layouts import LIGHT, STREET, STREET_CELL, STREET_PITCH, STREET_RADIUS
from vkcity.render.features.lights.packing import pack_cells
from vkcity.render.features.lights.ranking import CANDIDATE
from vkcity.render.features.lights.tables import LightTables, Span
from vkcity.render.gpu_scene import GpuScene
from vkcity.util.hashing import derive
from vkcity.world.lighting import STEP

SHADOW_LIMIT = 50.0


class StreetLamps:
    def __init__(self, tables: LightTables, scene: GpuScene) -> None:
        self._tables, self._scene = tables, scene
        self.centre = (np.inf, np.inf)
        self.candidates = np.zeros(0, CANDIDATE)
        self._spans: list[Span] = []
        self._keys: list[object] = []
        cuts = np.arange(0, round(2 * STREET_RADIUS / STEP) + 1, round(STREET_CELL / STEP))
        cells = pack_cells((cuts, cuts), np.zeros((len(cuts) - 1,) * 2, np.int64))
        self._grid = tables.place(np.full(2, -STREET_RADIUS), (cuts, cuts), cells, layouts.LAMP_CEILING)

    def follow(self, eye: tuple[float, ...] | None) -> bool:
        """Load the lamps round this eye, or none. Returns whether they changed."""
        x, z = (round(at / STREET_PITCH) * STREET_PITCH for at in eye[::2]) if eye else (np.inf, np.inf)
        centre = x, z
        if centre == self.centre and self._keys == list(self._scene.pools):
            return False
        self.centre, self._keys = centre, list(self._scene.pools)
        pools = self._gather()
        lights = np.zeros(len(pools), LIGHT)
        heads = pools["position"] + pools["size"] * (0, 1, 0)
        lights["position"] = heads - np.array([centre[0], 0, centre[1]])
        lights["reach"], lights["colour"] = pools["size"][:, 0] / 2, pools["material"][:, 0]
        self._tables.free(*self._spans)
        self._spans = self._tables.set_storey(STREET, self._grid, 0, lights)

        found = self.candidates = np.zeros(len(pools), CANDIDATE)
        found["key"] = derive(pools["id"], *np.rint(heads.T).astype(np.int64))
        found["position"], found["axis"], found["reach"] = heads, (1, 0), lights["reach"]
        found["depth"], found["limit"] = pools["size"][:, 1] + layouts.BELOW_GROUND, SHADOW_LIMIT
        found["half_size"] = np.inf
        found["light"] = np.arange(len(pools)) + (self._spans[0].first if self._spans else 0)
        return True

    def _gather(self) -> Records:
        near = []
        for instances in (instances for parts in self._scene.pools.values() for instances in parts):
            (x, _, z), reach = instances["position"].T, STREET_RADIUS + instances["size"][:, 0] / 2
            is_near = (np.abs(x - self.centre[0]) < reach) & (np.abs(z - self.centre[1]) < reach)
            near.append(instances[is_near])
        pools = np.concatenate([np.zeros(0, INSTANCE), *near])
        return pools[np.lexsort((pools["id"], pools["position"][:, 2], pools["position"][:, 0]))]
