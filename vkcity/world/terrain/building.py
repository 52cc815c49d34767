"""From a scene's surfaces to a field, and the trees that grow on it."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from vkcity.arrays import Floats, Seeds
from vkcity.model.instances import Batch
from vkcity.model.materials import Label, Pattern, pack_material
from vkcity.scene.terrain import Shape, Surface
from vkcity.util.hashing import choose, derive, uniform
from vkcity.world.terrain import terms
from vkcity.world.terrain.field import Field
from vkcity.world.terrain.solids import Solid
from vkcity.world.terrain.terms import TERM, Terms

MATERIALS = {
    "land": pack_material(Pattern.LAND, 0xA8704C),
    "sandstone": pack_material(Pattern.SANDSTONE, 0xA8704C),
    "granite": pack_material(Pattern.GRANITE, 0x7C776F),
    "water": pack_material(Pattern.WATER, 0x1E4A50),
}
SMALLEST_COPY = 0.4
STRETCH = 0.25  # A copy's sides differ from the shape's by up to this share each way.
TILT = 1.2  # Metres that a copy's top may lean, whatever its height: boulders tip and towers stay upright.
# A copy is placed again if the ground at one of its sides is lower by more than this share of its height.
MOST_OVERHANG, PLACING_TRIES = 0.7, 8
COMPASS = np.array([0, 1, 1j, -1, -1j])  # The middle, and then each side.
WOODS = Shape(kind="noise", amplitude=1.0, wavelength=90.0, octaves=2)
TREE_ROOM = 9.0  # Metres. N trees are spread within TREE_ROOM * sqrt(N) of the origin.
TREE_WIDTH = (3.0, 7.0)
LEAST_NORMAL_Y = 0.88  # Of the ground under a tree, which keeps trees off steep slopes.
# These points about a tree must be underground, which keeps trees off arches and cliff edges.
FOOTING = np.array([(7, -4, 0), (-7, -4, 0), (0, -4, 7), (0, -4, -7)])
TRUNK_SUNK = 0.4  # Metres that a trunk is sunk, since far ground is meshed coarsely.


def build_field(surfaces: Mapping[str, Surface], seed: int) -> Field:
    solids: list[Solid] = []
    for name, surface in surfaces.items():
        label = Label.WATER if surface.material == "water" else Label.GROUND
        instance = max(int(derive(seed, "terrain", name)), 1)
        solid = Solid(np.zeros(0, TERM), instance, int(MATERIALS[surface.material]), label)
        for part, shape in surface.shapes.items():
            own_seed = derive(instance, part)
            if shape.kind == "noise":
                solid = solid.plus(terms.octaves(shape, own_seed))
            elif shape.count:
                seeds = derive(own_seed, np.arange(shape.count))
                solid = solid.plus(_copies(shape, seeds, Field([*solids, solid])))
            else:
                solid = solid.plus(terms.solid(shape))
        solids.append(solid)
    return Field(solids)


def _scatter(seeds: Seeds, nearest: float, farthest: float) -> tuple[Floats, Floats]:
    distance = np.sqrt(uniform(seeds, "distance", nearest**2, farthest**2))
    bearing = uniform(seeds, "bearing", 0, 2 * np.pi)
    return distance * np.cos(bearing), distance * np.sin(bearing)


def _copies(shape: Shape, seeds: Seeds, beneath: Field) -> Terms:
    """Scattered copies of a shape. The y of `at` counts from the highest surface there, or else from 0."""
    copies = np.repeat(terms.solid(shape), len(seeds))
    scale = SMALLEST_COPY ** np.sqrt(uniform(seeds, "scale"))
    stretch = uniform(derive(seeds[:, None], range(3)), "side", 1 - STRETCH, 1 + STRETCH)
    copies["extent"] *= scale[:, None] * stretch
    for name in ("radius", "detail"):
        copies[name] *= scale
    copies["centre"] += _offsets(shape, seeds, copies["extent"] + copies["radius"][:, None], beneath)
    yaw = uniform(seeds, "yaw", 0, 2 * np.pi)
    roll = uniform(seeds, "roll", -1, 1) * np.arctan2(TILT, copies["detail"] / 2)
    for name in ("along", "up"):
        copies[name] = _rotated(_rotated(copies[name], roll, 0, 1), yaw, 2, 0)
    return copies


def _offsets(shape: Shape, seeds: Seeds, half_sizes: Floats, beneath: Field) -> Floats:
    """N x 3 metres from the shape to each copy. A copy that would overhang a cliff tries other places."""
    offsets, left = np.zeros((len(seeds), 3)), np.arange(len(seeds))
    for _ in range(PLACING_TRIES):
        x, z = _scatter(seeds, shape.clearing, shape.spread)
        width, height, depth = half_sizes[left].T
        about = complex(*shape.at[::2]) + (x + 1j * z + COMPASS[:, None] * np.maximum(width, depth)).ravel()
        hits = beneath.ground_under(about.real, about.imag, beneath.top)
        ground = hits.point[:, 1].reshape(len(COMPASS), -1)
        offsets[left] = np.column_stack([x, ground[0], z])
        hangs = ground[0] - ground.min(axis=0) > MOST_OVERHANG * 2 * height
        left, seeds = left[hangs], derive(seeds[hangs], "again")
        if not len(left):
            break
    return offsets


def _rotated(vectors: NDArray, angles: Floats, first: int, second: int) -> NDArray:
    rotated, in_plane = vectors.copy(), (vectors[:, first] + 1j * vectors[:, second]) * np.exp(1j * angles)
    rotated[:, first], rotated[:, second] = in_plane.real, in_plane.imag
    return rotated


def plant_trees(field: Field, solid: Solid, count: int) -> list[Batch]:
    """Up to `count` trees in woods round the origin, where this solid is on top and not steep."""
    from vkcity.world.vegetation.trees import Species, trees

    seeds = derive(solid.instance, "tree", np.arange(count))
    x, z = _scatter(seeds, 0, TREE_ROOM * np.sqrt(count))
    # On a flat ground plane, the field's value at y = 0 is just its noise.
    level = terms.solid(Shape(kind="ground"))
    density = Solid(np.concatenate([level, terms.octaves(WOODS, solid.instance)]), 0, 0)
    (woods,) = density.values(np.column_stack([x, np.zeros(count), z])[None])
    wooded = woods > uniform(seeds, "wooded", 0.0, 0.45)
    seeds, ground = seeds[wooded], field.ground_under(x[wooded], z[wooded], field.top)
    fit = (ground.instance == solid.instance) & (ground.normal[:, 1] > LEAST_NORMAL_Y)
    fit &= field.values(ground.point[:, None] + FOOTING).min(axis=1) > 0
    seeds, (x, y, z) = seeds[fit], ground.point[fit].T
    species = choose(seeds, "species", (Species.SPRUCE, Species.OAK), (2, 1))
    batches = trees(x + 1j * z, uniform(seeds, "width", *TREE_WIDTH), species, seeds)
    order = np.argsort(seeds)
    for batch in batches:
        lift = y[order[np.searchsorted(seeds[order], batch.instances["id"])]] - TRUNK_SUNK
        for name in ("position", "anchor"):
            batch.instances[name][:, 1] += lift
    return [batch for batch in batches if len(batch.instances)]
