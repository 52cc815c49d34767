"""Where drivers start.

The car that takes a driver's place at its home waits there for up to a cycle. That looks natural at a light,
and on a long run the car can drive slowly instead. So homes are mostly at those.
"""

import numpy as np

from vkcity.arrays import Floats, Indices, Records, Seeds
from vkcity.util.hashing import choose, derive
from vkcity.world.roads.sections import Road

ON_ROADS = np.array([1.0, 1.0, 0.3, 0.3, 0.02])  # The weight of a run as a home, by Road.
AT_LIGHTS, ON_USED_RUNS = 3.0, 0.05  # Factors of that.
LONG_RUN = 60.0  # Metres of room. The weight of a shorter run falls with the square of its room.
FOR_MOTORWAYS = 4.0  # The weight of starting off the map, as through traffic, for each run of a motorway.


def choose_homes(runs: Records, used: Indices, count: int, seed: Seeds) -> Indices:
    """`count` runs, and one more on each island of roads that would still have no car.

    `used` are the runs that have cars already.
    """
    weights, island = _weights(runs), runs["island"]
    weights[used] *= ON_USED_RUNS
    homes = choose(derive(seed, np.arange(count)), "home", np.arange(len(runs)), weights)
    missed = np.flatnonzero((weights > 0) & ~np.isin(island, island[np.append(homes, used)]))
    best_first = missed[np.argsort(-weights[missed], kind="stable")]
    return np.append(homes, best_first[np.unique(island[best_first], return_index=True)[1]])


def _weights(runs: Records) -> Floats:
    is_driven = runs["turns"] > 0
    weights = ON_ROADS[runs["kind"]] * np.where(runs["red"], AT_LIGHTS, 1) * runs["holds"]
    weights *= (runs["room"] / LONG_RUN).clip(0.03, 1) ** 2
    motorways = np.count_nonzero(is_driven & (runs["kind"] == Road.MOTORWAY))
    return np.where(runs["is_outside"], runs["turns"] + FOR_MOTORWAYS * motorways, weights) * is_driven
