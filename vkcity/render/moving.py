"""Instances that move. They have a page of their own, which is rewritten before each frame is culled.

They are culled, drawn and labelled as all others are. The page is apart so that nothing cached ever holds
them, and so that only their vertices pay for bending at joints (`model/skeletons.py`).
"""

import numpy as np
from numpy.typing import ArrayLike

from vkcity.arrays import Records
from vkcity.render.layouts import REGION, REGION_SIZE
from vkcity.render.regions import Packed, pack_in_order, tile_of


def pack_moving(instances: Records, low: ArrayLike, high: ArrayLike) -> Packed:
    """`low` and `high` bound all the places that an instance ever reaches: one box for all, or one each.

    Instances keep their order. Each 64 in a row are culled as one region first, so neighbours should follow
    one another.
    """
    starts = np.arange(0, len(instances), REGION_SIZE)
    low = np.minimum.reduceat(np.broadcast_to(low, (len(instances), 3)), starts)
    high = np.maximum.reduceat(np.broadcast_to(high, (len(instances), 3)), starts)
    regions = np.zeros(len(starts), REGION)
    regions["tile"], origins = tile_of((low + high) / 2)
    regions["low"], regions["high"] = low - origins, high - origins
    regions["first_instance"], regions["count"] = starts, np.minimum(len(instances) - starts, REGION_SIZE)
    return pack_in_order(instances, regions)
