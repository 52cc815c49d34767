"""The railings and lamps on the parapets of structures."""

from functools import cache

import numpy as np

from vkcity.arrays import Seeds
from vkcity.model.instances import Batch
from vkcity.model.materials import Label, Pattern, pack_material
from vkcity.model.plane import Points, lift, part_way, seeds_at, unit
from vkcity.model.polygons import spread
from vkcity.model.rotations import tilted
from vkcity.world.maps.structures.kerbs import Beside, Runs
from vkcity.world.maps.structures.masonry import Masonry
from vkcity.world.maps.structures.pieces import PARAPET_WIDTH
from vkcity.world.maps.structures.piers import spaced
from vkcity.world.maps.structures.plates import PieceForm
from vkcity.world.props import lamps
from vkcity.world.props.models import PropModel, beams

PAINT = pack_material(Pattern.METAL, 0x56625E)
PANEL, RAILING_HEIGHT, BALUSTERS = 2.5, 0.8, 12
RAILING_UNTIL = (45.0, 220.0)
LAMP_SPACING, LAMP_ASIDE = 32.0, 14.0  # Along a road, and across it.
LAMP_ROOM = 13.0  # Over the road.


@cache
def _panel() -> PropModel:
    """A length of railing along X, with a post in its middle."""
    half, top = PANEL / 2, RAILING_HEIGHT
    frame = [beams((-half, top, 0), (half, top, 0), 0.07, PAINT), beams((0, 0, 0), (0, top, 0), 0.07, PAINT)]
    x = ((np.arange(BALUSTERS) + 0.5) / BALUSTERS - 0.5) * PANEL
    bars = [
        beams(lift(x, 0.1), lift(x, top), 0.018, PAINT, 3),
        beams((-half, 0.1, 0), (half, 0.1, 0), 0.04, PAINT),
    ]
    return PropModel.of([[frame + bars, frame]], RAILING_UNTIL)


def fittings(masonry: Masonry, seed: Seeds) -> list[Batch]:
    runs = masonry.runs.take(masonry.beside == Beside.NOTHING)
    runs = runs.take(
        (masonry.pieces.form[runs.piece] != PieceForm.TUNNEL)
        & (runs.at_ends(masonry.guard).min(axis=1) > 0.9)
    )
    return [
        _railings(masonry, runs.take(masonry.has_railing[runs.vertices].min(axis=1)), seed),
        *_lamps(masonry, runs, seed),
    ]


def _railings(masonry: Masonry, runs: Runs, seed: Seeds) -> Batch:
    ends, heights = _tops(masonry, runs), runs.at_ends(masonry.coping)
    along, rise = np.diff(ends)[:, 0], np.diff(heights)[:, 0]
    counts = np.ceil(np.abs(along) / PANEL)
    run, number = spread(counts)
    shares, scale = (number + 0.5) / counts[run], np.ones((len(run), 3))
    scale[:, 0] = np.hypot(np.abs(along), rise)[run] / counts[run] / PANEL
    middles, headings = part_way(ends[run], shares), unit(along[run])
    ids = seeds_at(middles, seed, "railing")
    panels = _panel().instances(middles, headings, ids, height=part_way(heights[run], shares), scale=scale)
    panels["rotation"] = tilted(panels["rotation"], rise[run] / np.abs(along[run]))
    return _panel().batch(panels, Label.BRIDGE)


def _lamps(masonry: Masonry, runs: Runs, seed: Seeds) -> list[Batch]:
    """On the parapets of roads, wherever no other deck is overhead."""
    pieces = masonry.pieces
    runs = runs.take(
        pieces.is_road[runs.piece] & (runs.at_ends(pieces.heights - pieces.ground).min(axis=1) > -1)
    )
    posts, heights = _tops(masonry, runs).mean(axis=1), runs.at_ends(pieces.heights).mean(axis=1)
    outward = -1j * unit(np.diff(runs.at_ends(pieces.points)))[:, 0]
    post, _, rise = pieces.index(lamps.LAMP_REACH * 1.5).over(posts, heights)
    chosen = np.setdiff1d(np.arange(len(posts)), post[(rise > 2) & (rise < LAMP_ROOM)])
    chosen = chosen[spaced(posts[chosen], 1j * outward[chosen], heights[chosen], LAMP_SPACING, LAMP_ASIDE)]
    posts, outward = posts[chosen], outward[chosen]
    made = lamps.street_lamps(
        posts - lamps.KERB_CLEARANCE * outward, outward, seeds_at(posts, seed, "lamp"), True
    )
    for batch in made:
        for field in ("position", "anchor"):
            batch.instances[field][:, 1] += heights[chosen]
    return made


def _tops(masonry: Masonry, runs: Runs) -> Points:
    """The ends of the middle line of each run's parapet."""
    return runs.place(masonry.pieces, runs.at_ends(masonry.pieces.margin) + PARAPET_WIDTH / 2)
