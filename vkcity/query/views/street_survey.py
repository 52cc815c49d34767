"""Views of a map from its own streets."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import shapely

from vkcity.arrays import Floats
from vkcity.model.plane import lerp, pairs, unit
from vkcity.query.views.survey import (
    ELBOW_ROOM,
    GOOD_LENGTH,
    MAX_LENGTH,
    OBSTACLES,
    SHORTLIST,
    Survey,
    enclosure,
)
from vkcity.world.maps.roads.highways import Highways
from vkcity.world.roads.sections import Road

SEARCHED = 300  # Stretches nearest the town's heart.
STEP = 10.0
LEAST_RUN = 40.0
INTO_STRETCH = 0.3  # How far along its stretch the camera stands.
SUNLIT = 0.15  # A street scores this much more if it runs north, away from the sun.


@dataclass(frozen=True, eq=False)
class StreetSurvey(Survey):
    """Stands on the centre line of a long, straight, built-up road; without one, where a `Survey` would."""

    highways: Highways

    @cached_property
    def _street(self) -> tuple[Floats, Floats, float, float] | None:
        marked = self.highways.marked
        ends = marked["ends"][(marked["kind"] != Road.MOTORWAY) & ~marked["carried"]]
        ends = ends[np.argsort(np.abs(ends.mean(axis=1) - complex(*self.heart)), kind="stable")[:SEARCHED]]
        ends = np.concatenate([ends, ends[:, ::-1]])
        spots, headings = lerp(ends[:, 0], ends[:, 1], INTO_STRETCH), unit(np.diff(ends))[:, 0]
        ahead = self._run(spots, headings)
        if not (ahead >= LEAST_RUN).any():
            return Survey(self.solids)._street
        solids = self.solids[np.argsort(self.solids.gaps(self.heart), kind="stable")[: 2 * OBSTACLES]]
        # The tour climbs over the box of a building that juts across the road, so a clear run is better.
        clear, _ = solids.cast(pairs(spots), pairs(headings), ELBOW_ROOM)
        scores = (np.minimum(ahead, GOOD_LENGTH) + np.minimum(clear, np.minimum(ahead, GOOD_LENGTH))) / 2
        best = np.argsort(-scores, kind="stable")[: 2 * SHORTLIST]
        lined = enclosure(solids, pairs(spots[best]), pairs(headings[best]), self.ground) + SUNLIT
        chosen = best[[np.argmax(scores[best] * lined * (1 - SUNLIT * headings[best].imag))]]
        behind = self._run(spots[chosen], -headings[chosen])[0]
        return pairs(spots[chosen])[0], pairs(headings[chosen])[0], float(ahead[chosen][0]), float(behind)

    def _run(self, spots: np.ndarray, headings: np.ndarray) -> Floats:
        """How far the road goes straight on from each spot."""
        samples = spots[:, None] + headings[:, None] * np.arange(STEP, MAX_LENGTH, STEP)
        paved = self.highways.asphalt.meets(np.asarray(shapely.points(pairs(samples.ravel()))))
        return STEP * np.logical_and.accumulate(paved.reshape(samples.shape), axis=1).sum(axis=1)
