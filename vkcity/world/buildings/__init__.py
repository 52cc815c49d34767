"""Buildings: made from lots, mapped footprints or boxes, and turned into the instances that show them."""

from vkcity.world.buildings.batching import building_batches
from vkcity.world.buildings.boxes import from_boxes
from vkcity.world.buildings.footprints import from_footprints, from_volumes
from vkcity.world.buildings.generated import from_lots
from vkcity.world.buildings.summits import helipads

__all__ = ["building_batches", "from_boxes", "from_footprints", "from_lots", "from_volumes", "helipads"]
