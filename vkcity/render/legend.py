"""What the slots in the id target stand for."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray


class LegendPart(NamedTuple):
    """The ids and the labels of the slots from `first_slot` on. Its arrays never change."""

    first_slot: int
    ids: NDArray[np.uint32]
    labels: NDArray[np.uint8]


Legend = Sequence[LegendPart]  # A slot that is in no part, as the sky's, has zeros.
