"""Lamps along the river's promenades in town, and trees on the lawns behind them."""

import numpy as np

from vkcity.model.instances import Batch
from vkcity.model.plane import lerp
from vkcity.util.hashing import derive, uniform
from vkcity.world.city import planting
from vkcity.world.city.river import PROMENADE_WIDTH, River
from vkcity.world.props import lamps

TREES_A_STRETCH = 3  # Between two of the river's cross-sections, in each row.
ROWS = 3
ROW_SPACING = 15.0
TREE_WIDTH = (7.0, 11.5)
ROW_SHARES = np.array([0.95, 0.4, 0.4])


def batches(river: River) -> list[Batch]:
    quay, pavement = np.stack(river.town_banks(), axis=1)  # Both are indexed by bank, cell and cross-section.
    inland = np.array([-1j, 1j])[:, None, None]
    seeds = derive(river.ids[river.town, None], np.arange(2)[:, None, None], np.arange(quay.shape[2] - 1))
    posts = (quay[..., 1:] + quay[..., :-1]) / 2 + inland * (PROMENADE_WIDTH - 2)
    inward = np.broadcast_to(inland, posts.shape).ravel()
    lit = lamps.street_lamps(posts.ravel(), inward, seeds.ravel(), tall=False)

    along, row = (np.arange(TREES_A_STRETCH)[:, None] + 0.5) / TREES_A_STRETCH, np.arange(ROWS)
    shore = lerp(quay[..., :-1, None, None], quay[..., 1:, None, None], along)
    edge = lerp(pavement[..., :-1, None, None], pavement[..., 1:, None, None], along)
    ids = derive(seeds[..., None, None], np.arange(TREES_A_STRETCH)[:, None], row)
    back = PROMENADE_WIDTH + TREE_WIDTH[1] / 2 + ROW_SPACING * row + uniform(ids, "back", 0, 3) * (row > 0)
    fits = (np.abs(edge - shore) - back > TREE_WIDTH[1] / 2) & (uniform(ids, "kept") < ROW_SHARES)
    points, ids = (shore + inland[..., None, None] * back)[fits], ids[fits]
    return [*lit, *planting.batches(planting.mixed(points, uniform(ids, "width", *TREE_WIDTH), ids))]
