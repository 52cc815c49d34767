"""Buildings: made from lots, mapped footprints or boxes, and turned into the things that show them."""

from vkcity.world.architecture.batching import batches
from vkcity.world.architecture.boxes import from_boxes
from vkcity.world.architecture.footprints import from_footprints, from_volumes
from vkcity.world.architecture.generated import from_lots
from vkcity.world.architecture.masses import Masses
from vkcity.world.architecture.selection import select
from vkcity.world.architecture.summits import helipads
from vkcity.world.architecture.walls import wall_batches

__all__ = [
    "Masses",
    "batches",
    "from_boxes",
    "from_footprints",
    "from_lots",
    "from_volumes",
    "helipads",
    "select",
    "wall_batches",
]
