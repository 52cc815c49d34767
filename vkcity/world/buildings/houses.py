"""Row houses and detached houses."""

import numpy as np

from vkcity.model.materials import Pattern
from vkcity.world.buildings.blocks import back_extension
from vkcity.world.buildings.outlines import FRONT, LEFT, RIGHT, between, rectangle
from vkcity.world.buildings.records import Roof, Use
from vkcity.world.buildings.site import Site
from vkcity.world.ground.covers import KERB_HEIGHT

SIDE_GARDEN = 2.0
BACK_GARDEN = 3.0
GARAGE_WIDTH = 3.3
GARAGE_HEIGHT = 2.5
GARAGE_LENGTH = 6.0
GARAGE_SETBACK = 0.8  # Behind the front of the house.
GARDEN_ROOM_DEPTH = 3.0
SHED = (2.6, 2.0, 1.9)  # Width, depth and height.


def row_house(site: Site) -> None:
    """A terrace shares its floors and its roof line, and differs in colour."""
    facades = {Pattern.BRICK: 5, Pattern.PLASTER: 3.5, Pattern.STONE: 1}
    site.style(facades, site.custom("floor", 2.9, 3.2), Use.HOUSE)
    pitched = site.custom("pitched") < 0.8
    floors = (2 + site.custom("floors", 0, 1.4) + site.centrality).astype(np.int64)
    floors += site.chance("taller", np.where(pitched, 0.06, 0.25))
    has_yard = site.depth > 10
    back = np.where(has_yard, np.minimum(site.depth - 8, 3.0), 0) - site.depth / 2
    site.storeys(
        between(-site.width / 2, site.width / 2, back, site.depth / 2),
        0,
        floors,
        blank=site.party_walls,
        roof=np.where(pitched, Roof.GABLED, Roof.FLAT),
        rise=site.floor_height * site.custom("pitch", 1.0, 1.15),
    )
    site.entrance(FRONT, (site.bays(site.width) - 1) * site.chance("hand", 0.5))
    back_extension(site, back, has_yard)
    site.stair_head(0.0, back + 3.4, floors, ~pitched)


def detached_house(site: Site) -> None:
    """A house behind its front lawn, with a garage against a blank side, a garden room and a shed."""
    site.style({Pattern.PLASTER: 7, Pattern.BRICK: 3}, site.number("floor", 2.8, 3.0), Use.HOUSE)
    floors = 1 + site.chance("two floors", 0.78)
    has_garage = site.chance("garage", 0.72)
    hand = np.where(site.chance("hand", 0.5), 1, -1)  # The garage's side.
    room = site.width - 2 * SIDE_GARDEN - GARAGE_WIDTH * has_garage
    width = np.minimum(room, site.number("width", 9.6, 13.5))
    depth = np.minimum(site.number("depth", 7.6, 9.6), width)
    x = (room - width) * site.number("shift", -0.5, 0.5) - hand * has_garage * GARAGE_WIDTH / 2
    front = site.depth / 2 - np.minimum(site.custom("lawn", 3.5, 6) + site.number("lawn"), site.depth - 13.6)
    back, fence = front - depth, BACK_GARDEN - site.depth / 2

    beside_garage = np.arange(4) == np.where(hand > 0, RIGHT, LEFT)[:, None]
    roof = np.where(site.chance("hipped", site.custom("hipped", 0.1, 0.7)), Roof.HIPPED, Roof.GABLED)
    site.storeys(
        between(x - width / 2, x + width / 2, back, front),
        0,
        floors,
        blank=beside_garage & has_garage[:, None],
        roof=roof,
        rise=site.floor_height * site.number("pitch", 1.0, 1.2),
    )
    bays = site.bays(width)
    site.entrance(FRONT, bays // 2)

    garage_x = x + hand * (width + GARAGE_WIDTH) / 2
    garage = rectangle(GARAGE_WIDTH, GARAGE_LENGTH, garage_x, front - GARAGE_SETBACK - GARAGE_LENGTH / 2)
    garage_roof = np.where(floors > 1, Roof.GABLED, Roof.FLAT)
    site.solid(garage, KERB_HEIGHT, GARAGE_HEIGHT, roof=garage_roof, rise=1.7, where=has_garage)

    span = width * np.minimum(bays - 1, 2) / bays
    room_x = x - hand * (width - span) / 2
    garden_room = rectangle(span, GARDEN_ROOM_DEPTH, room_x, back - GARDEN_ROOM_DEPTH / 2)
    wanted = (floors > 1) & (bays > 1) & (back - GARDEN_ROOM_DEPTH > fence) & site.chance("garden room", 0.7)
    site.solid(garden_room, KERB_HEIGHT, site.floor_height, blank=np.arange(4) == FRONT, where=wanted)

    shed_x = hand * (site.width / 2 - SIDE_GARDEN - SHED[0] / 2)
    shed = rectangle(SHED[0], SHED[1], shed_x, fence + SHED[1] / 2)
    wanted = (back - fence > SHED[1] + 4) & site.chance("shed", 0.7)
    site.solid(shed, KERB_HEIGHT, SHED[2], roof=Roof.GABLED, rise=0.6, where=wanted)
