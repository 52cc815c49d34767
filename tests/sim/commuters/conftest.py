from copy import copy
from typing import NamedTuple

import numpy as np
import pytest

from vkcity.model.plane import from_pairs
from vkcity.scene.traffic import TrafficSettings
from vkcity.sim.commuters.traffic_tiles import Commuters, Rules
from vkcity.world.city.bounded import Bounded
from vkcity.world.city.endless import Endless
from vkcity.world.city.lattice import Patch
from vkcity.world.roads.lanes import DrivingSide
from vkcity.world.tiles.tiling import Tiling

RADIUS = 900.0
# A city and a place in it: the edge of `traffic.radius` with the river and the boulevard, a borough 1,000 km
# out, and where a bounded city's avenues give way to country roads.
PLACES = {"edge": (None, (100, 0, 1050)), "far": (None, (1_002_400, 0, -600)), "rim": (4000, (-600, 0, -950))}


class Watch(NamedTuple):
    commuters: Commuters
    place: tuple[float, float, float]

    def groups(self, kind, reach):
        tiles = self.commuters.tiles_near(kind, self.place, reach)
        return [group for group in map(self.commuters.group, tiles) if group]

    def city(self, reach):
        (x, _, z), tiling = self.place, self.commuters.tiling
        return tiling.city(tiling.master.lattice.patch_over(x - reach, z - reach, x + reach, z + reach))

    def follow(self, kind, reach, times, within=np.inf):
        """For each time and each agent in reach: its place, its heading and whether it is in sight.

        Only those that are ever `within` so many metres are followed.
        """
        parts = []
        for group in self.groups(kind, reach):
            glimpses = np.array([group.places(time)[0] for time in times[::25]])
            kept = (np.linalg.norm(glimpses - self.place, axis=2) < within).any(axis=0)
            if kept.any():
                tables = type(group.tables)(*group.tables[:-1], group.tables[-1][kept])
                followed = copy(group)
                followed.tables = tables
                parts.append(list(map(np.array, zip(*map(followed.places, times), strict=True))))
        positions, headings, _, shown = (
            np.concatenate(column, axis=1) for column in zip(*parts, strict=True)
        )
        return from_pairs(positions[..., ::2]), headings, shown


def make_watch(name, seed=1, side=DrivingSide.RIGHT, **traffic):
    buildings, place = PLACES[name]
    master = Bounded(seed, buildings) if buildings else Endless(seed)
    rules = Rules(seed, TrafficSettings(radius=RADIUS, **traffic), Patch.about_middle(3))
    return Watch(Commuters(Tiling(master, None, None, False, side=side), rules), place)


@pytest.fixture(scope="session")
def watch_at():
    return make_watch


@pytest.fixture(scope="session", params=PLACES)
def watch(request):
    return make_watch(request.param)
