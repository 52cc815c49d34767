"""Trees and groves. A crown is a cluster of lobes: leafy when near, then bare lobes, then one."""

from enum import IntEnum
from functools import cache

import numpy as np
from numpy.typing import ArrayLike

from vkcity.arrays import Floats, Records, Seeds, normalised
from vkcity.model.builder import PRIMARY, SECONDARY, Part, lathe
from vkcity.model.instances import Batch, Level
from vkcity.model.materials import Label, Pattern, pack_material
from vkcity.model.plane import Points, lift
from vkcity.util.hashing import choose, derive, uniform
from vkcity.world.ground.covers import KERB_HEIGHT
from vkcity.world.props.models import Detail, PropModel, beams, smooth

BARK = pack_material(Pattern.MATTE, 0x4A3C30)
# A tree's leaves in the shade and at the tips, and how common each pair is.
GREENS = np.array([
    (0x39552C, 0x4A6834), (0x425C2E, 0x557036), (0x324E2E, 0x426038), (0x4C602E, 0x627638),
    (0x2E4630, 0x3C583A), (0x606230, 0x78763A), (0x48302C, 0x5E3E36),
])  # fmt: skip
GREEN_WEIGHTS = (30, 26, 22, 12, 10, 3, 1.5)
NEEDLES = (0x24422C, 0x33553A)
TREE_UNTIL = (55.0, 150.0, 420.0, 2_400.0)
SMALL_TREE_UNTIL = 1_000.0
SMALL_TREE_WIDTH = 8.2
GROVE_UNTIL = (110.0, 380.0, 1_100.0, 8_000.0)
GROVE_TREES = 12
LOBES = 11
LEAVES_A_LOBE = 96
LEAF_SIZE = 0.04  # In crown widths: a spray of leaves.
ROUNDNESS = 0.9  # How much a lobe's normals lean away from the middle of the crown.
BURIED = -0.55
GOLDEN_ANGLE = np.pi * (3 - np.sqrt(5))


class Species(IntEnum):
    LIME = 0
    OAK = 1
    POPLAR = 2
    SPRUCE = 3


# The height of the crown's middle and its half height, in crown widths.
CROWNS = {Species.LIME: (0.92, 0.52), Species.OAK: (0.72, 0.42), Species.POPLAR: (1.35, 1.1)}
SPRUCE_HEIGHT = 1.9


def _ball(sides: int, rings: ArrayLike) -> Floats:
    """The triangles of a unit ball with one or two rings at these heights, the second turned half a step."""
    heights = np.asarray(rings)[:, None]
    angle = -(np.arange(sides) + np.arange(len(heights))[:, None] / 2) * 2 * np.pi / sides
    ring = lift(np.sqrt(1 - heights**2) * np.exp(1j * angle), heights)
    after, pole = np.roll(ring, -1, axis=1), np.broadcast_to((0.0, 1.0, 0.0), (sides, 3))
    triangles = [(ring[-1], after[-1], pole), (after[0], ring[0], -pole)]
    if len(heights) == 2:
        triangles += [(ring[0], after[0], ring[1]), (after[0], after[1], ring[1])]
    return np.concatenate([np.stack(corners, axis=1) for corners in triangles])


ICOSAHEDRON = _ball(5, (-0.447, 0.447))
GEM = _ball(5, (0.42,)) * (1.08, 1, 1.08)
GEM[..., 1] = np.interp(GEM[..., 1], (-1, 0.42, 1), (-1.2, 0.3, 0.85))  # Blunt on top.


def _directions(count: int) -> Floats:
    """Spread evenly over the sphere, from the top down."""
    height = 1 - (2 * np.arange(count) + 1) / count
    return lift(np.sqrt(1 - height**2) * np.exp(1j * GOLDEN_ANGLE * np.arange(count)), height)


def _lobes(
    shape: Floats, centres: Floats, radii: Floats, outward: ArrayLike = 0.0, materials: ArrayLike = PRIMARY
) -> Part:
    """Copies of a shape. Those that lean `outward` from a crown leave out the faces that are buried in it."""
    shown = np.broadcast_to(
        (shape.mean(axis=1, keepdims=True) * outward).sum(axis=(-1, -2)) > BURIED, (len(centres), len(shape))
    )
    corners = centres[:, None, None] + radii[:, None, None] * shape
    normals = np.broadcast_to(shape + np.asarray(outward), corners.shape)
    materials = np.repeat(np.broadcast_to(materials, len(centres)), shown.sum(axis=1))
    return smooth(corners[shown], normals[shown], materials)


def _leaves(points: Floats, normals: Floats, seed: Seeds, size: float = LEAF_SIZE) -> Part:
    """A small triangle at each point, tilted at random: they make the outline ragged."""
    seeds = derive(seed, np.arange(points.size).reshape(-1, 3))
    facing = normalised(normalised(normals) + uniform(seeds, "tilt", -0.85, 0.85))
    first = normalised(np.cross(facing, uniform(seeds, "spin", -1, 1)))
    angle = np.array([0, 2.3, 4.0])[:, None]
    spokes = np.cos(angle) * first[:, None] + np.sin(angle) * np.cross(facing, first)[:, None]
    materials = choose(seeds[:, 0], "shade", (PRIMARY, SECONDARY), (1, 2))
    return smooth(points[:, None] + size * spokes, (normalised(normals) + 0.45 * facing)[:, None], materials)


def _broadleaf(species: Species) -> Detail:
    """Its crown is one unit wide."""
    middle, half = CROWNS[species]
    seeds, centre = derive("lobe", species, np.arange(LOBES)), np.array([0, middle, 0])
    stretch, outward = np.array([0.5, half, 0.5]), _directions(LOBES + 1)[:LOBES]
    share = uniform(seeds, "size", 0.36, 0.52)[:, None]
    centres = centre + outward * stretch * (1 - share) * uniform(seeds, "reach", 0.85, 1.08)[:, None]
    radii, lean = share * stretch, ROUNDNESS * outward[:, None, None]
    skin = _directions(LEAVES_A_LOBE)
    exposed = outward @ skin.T > -0.45
    points, normals = centres[:, None] + radii[:, None] * skin * 0.92, skin + lean[:, 0]
    fork = (0, middle - half * 0.85, 0)
    wood = [
        lathe([(0.04, 0), (0.027, 0.06), (0.022, fork[1] + 0.05)], 6, BARK),
        beams(fork, centres[-5:], (0.026, 0.012), BARK, 3),
    ]
    trunk = beams((0, 0, 0), centre, (0.045, 0.025), BARK, 3)
    shades = choose(seeds, "shade", (PRIMARY, SECONDARY), (2, 1))
    return [
        [
            *wood,
            _lobes(ICOSAHEDRON, centres, radii * 0.92, lean),
            _leaves(points[exposed], normals[exposed], seeds[0]),
        ],
        [trunk, _lobes(ICOSAHEDRON, centres, radii * 1.1, lean, shades)],
        [trunk, _lobes(ICOSAHEDRON, centre[None], stretch[None])],
        [_lobes(GEM, centre[None], stretch[None], (0, 0.4, 0))],
    ]


def _spruce() -> Detail:
    def tiers(count: int, sides: int) -> Part:
        up = np.linspace(0, 1, count + 1)[:-1]
        skirts = np.stack([0.47 * (1 - up), 0.2 + up * (SPRUCE_HEIGHT - 0.2)], axis=1)
        profile = np.stack([skirts * (0.5, 1) + (0, 0.03), skirts], axis=1).reshape(-1, 2)
        return lathe([*np.repeat(profile, 2, axis=0)[1:], (0, SPRUCE_HEIGHT)], sides)

    trunk, count = beams((0, 0, 0), (0, 0.3, 0), 0.05, BARK), 4 * LEAVES_A_LOBE
    down = np.sqrt((np.arange(count) + 0.5) / count)
    outward = np.exp(1j * GOLDEN_ANGLE * np.arange(count))
    points = lift(0.44 * down * outward, SPRUCE_HEIGHT - down * (SPRUCE_HEIGHT - 0.22))
    cone = [(0.5, 0.2), (0, SPRUCE_HEIGHT)]
    needles = _leaves(points, lift(outward, 0.6), derive("needles"), 1.3 * LEAF_SIZE)
    return [[trunk, tiers(6, 9), needles], [trunk, tiers(5, 7)], [trunk, lathe(cone, 7)], [lathe(cone, 4)]]


@cache
def _tree() -> PropModel:
    return PropModel.of([*map(_broadleaf, CROWNS), _spruce()], TREE_UNTIL)


def _foliage(ids: Seeds) -> Records:
    return choose(ids, "green", GREENS, GREEN_WEIGHTS)


def trees(points: Points, widths: Floats, species: ArrayLike, ids: Seeds) -> list[Batch]:
    """Trees whose crowns are at most `widths` across. The smaller ones are not drawn from as far."""
    model, species = _tree(), np.broadcast_to(species, len(points))
    reach = 2 * np.abs(model.bases[:, ::2]).max(axis=1) + model.sizes[:, ::2].max(axis=1)
    scale = lift((1 + 1j) * widths / reach[species], widths * uniform(ids, "height", 0.9, 1.15))
    colours = np.where((species == Species.SPRUCE)[:, None], NEEDLES, _foliage(ids))
    axes = np.exp(1j * uniform(ids, "turn", 0, 2 * np.pi))
    materials = pack_material(Pattern.FOLIAGE, colours)
    instances = model.instances(
        points, axes, ids, variant=species, scale=scale, material=materials, label=Label.VEGETATION
    )
    small, nearer = widths < SMALL_TREE_WIDTH, Level(model.levels[-1].meshes, SMALL_TREE_UNTIL)
    return [Batch(instances[~small], model.levels), Batch(instances[small], [*model.levels[:-1], nearer])]


@cache
def _grove() -> PropModel:
    """A dozen trees in a circle one unit wide, about one unit high."""
    number = np.arange(GROVE_TREES)
    seeds = derive("grove", number)
    points = 0.37 * np.sqrt((number + 0.3) / GROVE_TREES) * np.exp(1j * GOLDEN_ANGLE * number)
    radii = uniform(seeds, "size", 0.85, 1.15)[:, None] * (0.135, 0.34, 0.135)
    centres = lift(points, uniform(seeds, "height", 0.48, 0.68))
    shades = choose(seeds, "shade", (PRIMARY, SECONDARY))
    trunks = beams(lift(points, 0), centres, (0.012, 0.007), BARK, 3)
    outward = np.tile(_directions(6), (GROVE_TREES, 1))
    middles, sizes = np.repeat(centres, 6, axis=0), np.repeat(radii, 6, axis=0)
    middles, tints = middles + 0.5 * outward * sizes, np.repeat(shades, 6)
    lumpy = _lobes(ICOSAHEDRON, middles, 0.64 * sizes, outward[:, None, None], tints)
    gems = _lobes(GEM, centres, radii * (1.1, 0.9, 1.1), (0, 0.3, 0), shades)
    mound = _lobes(
        ICOSAHEDRON[np.r_[:5, 10:20]], np.array([(0, 0.28, 0)]), np.array([(0.53, 0.62, 0.53)]), (0, 0.6, 0)
    )
    crowns = _lobes(ICOSAHEDRON, centres, radii * 1.1, materials=shades)
    return PropModel.of([[[trunks, lumpy], [trunks, crowns], [gems], [mound]]], GROVE_UNTIL)


def groves(points: Points, axes: Points, sizes: Floats, ids: Seeds, height: float = KERB_HEIGHT) -> Batch:
    """Clumps of trees, each within an upright elliptic cylinder of this size."""
    model, common = _grove(), choose(ids, "green", GREENS[:5])
    scale = sizes / model.sizes[0]
    instances = model.instances(
        points, axes, ids, height=height, scale=scale, material=pack_material(Pattern.FOLIAGE, common)
    )
    return model.batch(instances, Label.VEGETATION)
