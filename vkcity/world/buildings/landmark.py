"""The office tower that a scene can ask for, of a stated size."""

import numpy as np

from vkcity.arrays import Records
from vkcity.model.materials import Pattern
from vkcity.scene.settings import Landmark
from vkcity.world.buildings.outlines import FRONT, rectangle
from vkcity.world.buildings.records import Use
from vkcity.world.buildings.site import Site
from vkcity.world.city.lots import Zone

FLOOR_HEIGHT = 3.7
CROWN_SHARE, CROWN_HEIGHT = 0.6, 4.5
NEIGHBOUR_SHARE = 0.5  # Other towers have at most this share of its floors,
FEWEST_FLOORS = 8  # or this many.


def landmark_lot(lots: Records, landmark: Landmark) -> int:
    """The index of the free-standing lot that holds most of the tower. Ties go to the most central."""
    area = np.minimum(lots["width"], landmark.width) * np.minimum(lots["depth"], landmark.depth)
    return int(np.lexsort((lots["centrality"], area, lots["zone"] <= Zone.BLOCK))[-1])


def most_floors_beside(landmark: Landmark) -> int:
    return max(int(landmark.floors * NEIGHBOUR_SHARE), FEWEST_FLOORS)


def office_tower(site: Site, landmark: Landmark) -> None:
    """A sheer glass block at the front of its lot."""
    site.style({Pattern.CURTAIN: 1}, FLOOR_HEIGHT, Use.OFFICES)
    width, depth = np.minimum(site.width, landmark.width), np.minimum(site.depth, landmark.depth)
    z = (site.depth - depth) / 2
    site.storeys(rectangle(width, depth, 0.0, z), 0, landmark.floors)
    site.entrance(FRONT, site.bays(width) // 2)
    crown = rectangle(width * CROWN_SHARE, depth * CROWN_SHARE, 0.0, z)
    site.solid(crown, site.level(landmark.floors), CROWN_HEIGHT)
