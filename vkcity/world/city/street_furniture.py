"""Street furniture: benches, bins, hydrants, bus shelters, hedges, containers and fountains."""

from enum import IntEnum
from functools import cache

import numpy as np

from vkcity.arrays import Mask, Records, Seeds
from vkcity.model.builder import PRIMARY, Part, lathe
from vkcity.model.instances import Batch
from vkcity.model.materials import Label, Pattern, pack_material
from vkcity.model.plane import Points, from_pairs, lift, sides, unit
from vkcity.util.hashing import choose, derive, uniform
from vkcity.world.city.kerbside import KerbUse
from vkcity.world.city.lots import Zone
from vkcity.world.city.scatter import free_room, scatter
from vkcity.world.city.zoning import Land
from vkcity.world.props.models import PropModel, boxes
from vkcity.world.roads.sections import Road

IRON = pack_material(Pattern.METAL, 0x2A2E30)
TIMBER = pack_material(Pattern.MATTE, 0x7C5634)
STONE = pack_material(Pattern.MATTE, 0xB4AC9C)
WATER = pack_material(Pattern.WATER, 0x3C7078)
POSTERS = (0xE8D8B0, 0x78B8E0, 0xF08868, 0xA0D8A0, 0xE8A8C8)
CONTAINER_COLOURS = (0x8E3424, 0x24507C, 0x2C6448, 0xB8761E, 0x8C9094, 0xC8C4B8)
HEDGE_GREENS = (0x34522A, 0x3E5E2C, 0x2C4828)
PROPS_UNTIL = 130.0
HEDGES_UNTIL = 300.0
YARDS_UNTIL = 1_300.0
HEDGE_WIDTH = 0.9
HEDGE_HEIGHT = (1.0, 1.8)
HEDGED_GARDENS = 0.7
CONTAINER = (12.2, 2.6, 2.44)
CONTAINER_SPACING = 11.0
CONTAINER_ROOM = 3.2
FOUNTAIN_ROOM = 10.0


class Prop(IntEnum):
    BENCH = 0
    BIN = 1
    HYDRANT = 2
    SHELTER = 3


NOTHING = len(Prop)
# The odds of each `Prop`, and then of none, at a free spot beside a street and beside an avenue.
STREET_ODDS = (2, 6, 5, 0, 87)
AVENUE_ODDS = (18, 14, 6, 6, 56)
FROM_KERB = np.array([1.3, 0.7, 0.6, 1.6])


def _bench() -> list[Part]:
    seat = [((-0.9, 0.42, z), (0.9, 0.46, z + 0.13), TIMBER) for z in (-0.2, -0.04, 0.12)]
    back = [((-0.9, y, -0.26), (0.9, y + 0.13, -0.22), TIMBER) for y in (0.55, 0.72)]
    legs = [((x, 0, -0.22), (x + 0.06, 0.42, 0.22), IRON) for x in (-0.78, 0.72)]
    posts = [((x, 0, -0.3), (x + 0.06, 0.84, -0.26), IRON) for x in (-0.78, 0.72)]
    return [boxes(*seat, *back, *legs, *posts)]


def _shelter() -> list[Part]:
    posts = [((x, 0, -0.72), (x + 0.07, 2.4, -0.65), IRON) for x in (-2.0, -0.7, 0.63, 1.93)]
    rest = [
        ((-2.1, 2.4, -0.8), (2.1, 2.5, 0.8), IRON),
        ((-1.95, 0.95, -0.7), (1.95, 1.02, -0.67), IRON),
        ((-1.6, 0.45, -0.62), (0.9, 0.5, -0.28), TIMBER),
        ((1.9, 0, -0.64), (2.02, 2.4, 0.62), IRON),
        ((1.88, 0.4, -0.54), (2.04, 2.2, 0.52), PRIMARY),  # A lit poster.
    ]
    return [boxes(*posts, *rest)]


@cache
def _props() -> PropModel:
    """Each faces +Z. Its variants are numbered as `Prop`."""
    green = pack_material(Pattern.METAL, 0x24402F)
    litter_bin = lathe([(0.22, 0), (0.27, 0.8), (0.29, 0.82), (0.27, 0.95), (0, 1.02)], 8, green)
    red = pack_material(Pattern.GLOSS, 0xA82418)
    barrel = lathe([(0.15, 0), (0.1, 0.08), (0.1, 0.55), (0.14, 0.58), (0.09, 0.7), (0, 0.78)], 6, red)
    hydrant = [barrel, boxes(((-0.19, 0.4, -0.05), (0.19, 0.5, 0.05), red))]
    return PropModel.of([[_bench()], [[litter_bin]], [hydrant], [_shelter()]], [PROPS_UNTIL])


def on_pavements(spots: Records) -> Batch:
    in_town = (spots["road"] > Road.BYWAY) & (spots["land"] != Land.RIVER)
    spots = spots[(spots["use"] == KerbUse.FREE) & in_town]
    by_road = (choose(spots["id"], "prop", range(NOTHING + 1), odds) for odds in (AVENUE_ODDS, STREET_ODDS))
    prop = np.where(spots["road"] >= Road.AVENUE, *by_road)
    spots, prop = spots[prop != NOTHING], prop[prop != NOTHING]
    points = spots["point"] + spots["inward"] * FROM_KERB[prop]
    posters = pack_material(Pattern.SIGN, choose(spots["id"], "poster", POSTERS))[:, None]
    instances = _props().instances(points, 1j * spots["inward"], spots["id"], variant=prop, material=posters)
    return _props().batch(instances, Label.STREET_FURNITURE)


@cache
def _block(until: float) -> PropModel:
    return PropModel.of([[[boxes(((-0.5, 0, -0.5), (0.5, 1, 0.5), PRIMARY))]]], [until])


def hedges(lots: Records) -> Batch:
    """A hedge down one side of each garden. The neighbour's hedge closes the other side."""
    lots = lots[(lots["zone"] == Zone.HOUSE) & (uniform(lots["id"], "hedged") < HEDGED_GARDENS)]
    ids, axis, model = derive(lots["id"], "hedge"), from_pairs(lots["axis"]), _block(HEDGES_UNTIL)
    points = from_pairs(lots["centre"]) - axis * (lots["width"] - HEDGE_WIDTH) / 2
    size = lift(HEDGE_WIDTH + 1j * lots["depth"], uniform(ids, "height", *HEDGE_HEIGHT))
    materials = pack_material(Pattern.FOLIAGE, choose(ids, "green", HEDGE_GREENS))[:, None]
    return model.batch(model.instances(points, axis, ids, scale=size, material=materials), Label.VEGETATION)


def containers(blocks: Records) -> Batch:
    """In industrial yards, along the block's first side, wherever both ends have room."""
    blocks = blocks[blocks["land"] == Land.INDUSTRY]
    places = scatter(blocks["inner"], blocks["id"], CONTAINER_SPACING, 0.7, stray=0)
    axis = unit(sides(blocks["inner"])[places.quad, 0])
    length = np.minimum(CONTAINER[0], np.abs(places.cell[:, 0]) - 1)
    room = [free_room(blocks, places.quad, places.points + axis * length * end) for end in (-0.5, 0, 0.5)]
    fits = (np.min(room, axis=0) > CONTAINER_ROOM) & (np.abs(places.cell).min(axis=1) > CONTAINER_SPACING / 2)
    ids, model = places.ids[fits], _block(YARDS_UNTIL)
    size = lift(length[fits] + 1j * CONTAINER[2], CONTAINER[1])
    materials = pack_material(Pattern.METAL, choose(ids, "colour", CONTAINER_COLOURS))[:, None]
    instances = model.instances(places.points[fits], axis[fits], ids, scale=size, material=materials)
    return model.batch(instances, Label.STREET_FURNITURE)


@cache
def _fountain() -> PropModel:
    rim = lathe([(7, 0), (7, 0.6), (7, 0.6), (6.4, 0.6), (6.4, 0.6), (6.4, 0.3)], 20, STONE)
    lower = [(1, 0.3), (0.5, 1.6), (2.6, 2.3), (2.6, 2.45), (0.35, 2.4)]
    upper = [(0.3, 3.7), (1.3, 4.1), (0.2, 4.2), (0, 5.6)]
    bowls = lathe([*lower, *upper], 10, pack_material(Pattern.FLOODLIT, 0xB4AC9C))
    return PropModel.of([[[rim, bowls]]], [YARDS_UNTIL])


@cache
def _fountain_water() -> PropModel:
    """A disc with a short side wall, hidden in the rim, so that its bounding box has a height."""
    water = lathe([(6.4, 0.3), (6.4, 0.35), (6.4, 0.35), (0, 0.35)], 20, WATER)
    return PropModel.of([[[water]]], [YARDS_UNTIL])


def has_fountain(blocks: Records) -> Mask:
    """Whether each block has one in its middle."""
    is_plaza = blocks["land"] == Land.PLAZA
    plazas = np.flatnonzero(is_plaza)
    is_plaza[plazas] = free_room(blocks, plazas, blocks["inner"][plazas].mean(axis=1)) > FOUNTAIN_ROOM
    return is_plaza


def fountain_places(blocks: Records) -> tuple[Points, Seeds]:
    blocks = blocks[has_fountain(blocks)]
    return blocks["inner"].mean(axis=1), derive(blocks["id"], "fountain")


def fountains(blocks: Records) -> list[Batch]:
    points, ids = fountain_places(blocks)
    stone = _fountain().instances(points, 1 + 0j, ids)
    water = _fountain_water().instances(points, 1 + 0j, derive(ids, "water"), anchor=stone["anchor"])
    return [_fountain().batch(stone, Label.STREET_FURNITURE), _fountain_water().batch(water, Label.WATER)]
