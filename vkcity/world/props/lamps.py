"""Street lamps and traffic lights, with their points and pools of light."""

from functools import cache

import numpy as np
from numpy.typing import ArrayLike

from vkcity.arrays import Floats, Mask, Seeds
from vkcity.model.builder import lathe, unit_quad
from vkcity.model.instances import Batch, Layer, Level, place
from vkcity.model.materials import Glow, Label, Pattern, pack_material
from vkcity.model.plane import Points, lift, pairs
from vkcity.util.hashing import derive
from vkcity.world.ground.covers import KERB_HEIGHT
from vkcity.world.props.models import Detail, PropModel, beams, boxes
from vkcity.world.roads import sections
from vkcity.world.roads.lanes import DrivingSide
from vkcity.world.roads.network import RoadNetwork
from vkcity.world.roads.signals import head_start, standing_room

STEEL = pack_material(Pattern.METAL, 0x4C5254)
HOUSING = pack_material(Pattern.MATTE, 0x17191A)
SODIUM = 0xFFA84E
WARM_WHITE = 0xFFCF94
KERB_CLEARANCE = 0.6

LAMP_HEIGHT = 7.6  # Of the underside of its head.
LAMP_REACH = 2.1  # From its post to the middle of its head.
AVENUE_SCALE = 1.2
LAMP_UNTIL = (90.0, 380.0)
GLOW_WIDTH = 0.7
GLOW_UNTIL = 3_000.0
POOL_WIDTH = 30.0

SIGNAL_ALONG = sections.STOP_LINE - 0.6
SIGNAL_REACH = 4.2
LENS_HEIGHTS = {Glow.RED: 5.72, Glow.AMBER: 5.38, Glow.GREEN: 5.04}
LENS_COLOURS = (0xFF2A18, 0xFFA412, 0x22FF88)
LENS_WIDTH = 0.3
LENS_PROUD = 0.34
SIGNAL_UNTIL = (80.0, 260.0)


@cache
def _lamp() -> PropModel:
    """Its arm reaches along +X."""
    top, reach, lit = LAMP_HEIGHT, LAMP_REACH, pack_material(Pattern.PRIMARY)
    post = lathe([(0.14, 0), (0.14, 0.9), (0.085, 1.1), (0.055, top - 0.8)], 6, STEEL)
    arm = np.array(
        [(0, top - 0.85, 0), (0.2, top - 0.25, 0), (0.75, top + 0.1, 0), (reach - 0.4, top + 0.17, 0)]
    )
    head = boxes(
        ((reach - 0.5, top + 0.08, -0.19), (reach + 0.5, top + 0.22, 0.19), STEEL),
        ((reach - 0.35, top, -0.14), (reach + 0.42, top + 0.08, 0.14), lit),
    )
    far = beams(
        [(0, 0, 0), (0, top - 0.3, 0)], [(0, top - 0.3, 0), (reach + 0.4, top + 0.1, 0)], 0.13, STEEL, 3
    )
    return PropModel.of([[[post, beams(arm[:-1], arm[1:], 0.085, STEEL), head], [far]]], LAMP_UNTIL)


def street_lamps(kerbs: Points, inward: Points, ids: Seeds, tall: Mask | bool) -> list[Batch]:
    """A lamp behind each point of a kerb. Tall ones are white, and the others sodium."""
    tall = np.broadcast_to(tall, len(kerbs))
    posts, colour = kerbs + KERB_CLEARANCE * inward, np.where(tall, WARM_WHITE, SODIUM)
    scale = np.where(tall, AVENUE_SCALE, 1.0)
    lamps = _lamp().instances(
        posts, -inward, ids, scale=scale[:, None], material=pack_material(Pattern.LAMP, colour)[:, None]
    )
    heads, height = posts - inward * LAMP_REACH * scale, KERB_HEIGHT + LAMP_HEIGHT * scale
    size = lift(POOL_WIDTH * scale * (1 + 1j), height)
    pools = place(
        lift(heads, 0), size=size, heading=pairs(inward), material=pack_material(0, colour)[:, None], id=ids
    )
    return [
        _lamp().batch(lamps, Label.STREET_FURNITURE),
        night_lights(lift(heads, height - GLOW_WIDTH / 2), colour, ids),
        Batch(pools, [Level(unit_quad())], Layer.POOL),
    ]


def night_lights(centres: Floats, colours: ArrayLike, ids: Seeds, width: float = GLOW_WIDTH) -> Batch:
    materials = pack_material(Glow.NIGHT, colours)[..., None]
    instances = place(centres - (0, width / 2, 0), size=width, material=materials, id=ids)
    return Batch(instances, [Level(unit_quad(), GLOW_UNTIL)], Layer.GLOW)


@cache
def _signal() -> PropModel:
    """Its head faces +Z. Its mast stands on the driver's right, or in the second variant on the left."""
    return PropModel.of([_signal_beside(side) for side in DrivingSide], SIGNAL_UNTIL)


def _signal_beside(side: DrivingSide) -> Detail:
    x, top = -side * SIGNAL_REACH, 6.15
    mast = lathe([(0.16, 0), (0.16, 0.5), (0.11, 0.6), (0.08, top + 0.3), (0, top + 0.4)], 6, STEEL)
    arm = beams((0, top - 0.3, 0), (x - side * 0.3, top, 0), (0.14, 0.08), STEEL)
    head = ((x - 0.2, 4.82, -0.14), (x + 0.2, top - 0.08, 0.14), pack_material(Pattern.MATTE, 0xB8901C))
    visors = [
        ((x - 0.15, y + 0.14, 0.17), (x + 0.15, y + 0.16, 0.32), HOUSING) for y in LENS_HEIGHTS.values()
    ]
    street_name = (
        (-side * 1.65 - 0.75, top - 0.62, -0.02),
        (-side * 1.65 + 0.75, top - 0.28, 0.02),
        pack_material(Pattern.MATTE, 0x1C6040),
    )
    fittings = boxes(
        head,
        *visors,
        ((x - 0.16, 4.86, 0.14), (x + 0.16, 5.92, 0.17), HOUSING),
        ((-side * 0.26 - 0.16, 2.3, -0.14), (-side * 0.26 + 0.16, 2.95, 0.14), HOUSING),  # For pedestrians.
        street_name,
    )
    far = beams([(0, 0, 0), (0, top - 0.3, 0)], [(0, top, 0), (x, top, 0)], 0.14, STEEL, 3)
    return [[mast, arm, fittings], [far, boxes(head)]]


def traffic_lights(roads: RoadNetwork, which: Mask, on_roads: bool = False) -> list[Batch]:
    """A traffic light on each arm of the chosen signalled nodes on which cars arrive and can wait.

    Heights are above the ground, or with `on_roads` in the world.
    """
    arms = roads.arms
    chosen = (which & roads.nodes["signalled"])[arms.node] & (standing_room(roads) >= 0)[arms.edge]
    chosen &= roads.halves.lanes[arms.half ^ 1] > 0
    edge, heading, ids = arms.edge[chosen], arms.heading[chosen], roads.nodes["id"][arms.node[chosen]]
    right, aside = -1j * heading, roads.edges["width"][edge] / 2 + KERB_CLEARANCE
    masts = roads.mouths[edge, arms.end[chosen]] + heading * SIGNAL_ALONG + roads.side * right * aside
    heads = masts - roads.side * right * SIGNAL_REACH + heading * LENS_PROUD
    feet = KERB_HEIGHT + on_roads * roads.height_at(arms.half[chosen], masts)
    lenses = [
        place(
            lift(heads, feet + height - LENS_WIDTH / 2),
            size=LENS_WIDTH,
            heading=pairs(right),
            material=pack_material(glow, colour),
            pose=head_start(roads, arms.node[chosen], roads.edges["phase"][edge])[:, None] * (1, 0, 0, 0),
            id=ids,
        )
        for (glow, height), colour in zip(LENS_HEIGHTS.items(), LENS_COLOURS, strict=True)
    ]
    posts = _signal().instances(
        masts,
        right,
        derive(ids, roads.edges["id"][edge]),
        height=feet,
        variant=int(roads.side == DrivingSide.LEFT),
    )
    return [
        _signal().batch(posts, Label.STREET_FURNITURE),
        Batch(np.concatenate(lenses), [Level(unit_quad(), SIGNAL_UNTIL[-1])], Layer.GLOW),
    ]
