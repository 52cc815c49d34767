"""Iron bowls on legs under the emitters that ask for one, and the light that they throw on the ground."""

from functools import cache

import numpy as np

from vkcity.model.builder import fit, lathe, unit_quad
from vkcity.model.instances import Batch, Layer, Level, place
from vkcity.model.materials import Label, Pattern, pack_material
from vkcity.model.meshes import Meshes
from vkcity.scene.fields import colour_of
from vkcity.scene.settings import Scene
from vkcity.world.ground.ground import Ground
from vkcity.world.particles.emitters import Emitters, Views, placed

IRON = pack_material(Pattern.METAL, 0x2A2624)
COALS = pack_material(Pattern.SIGN, 0xFF5A14)
SIDES = 14
WIDTH = 1.15
SUNK = 0.05  # The rim is this far below the emitter, so that a flame's foot is in the bowl.
LOWEST, TALLEST = 0.25, 1.6  # It reaches down towards the ground, within these heights.
UNTIL = 400.0
POOL_WIDTH = 17.0


def brazier_batches(scene: Scene, seed: int, view: Views, ground: Ground) -> list[Batch]:
    named = sorted(scene.emitters.items())
    fires = (placed(name, each, seed, view, ground) for name, each in named if each.brazier)
    return [batch for fire in fires for batch in _batches(fire, ground)]


@cache
def _mesh() -> Meshes:
    foot, stem = [(0.3, 0), (0.3, 0.04), (0.3, 0.04), (0.08, 0.14)], [(0.05, 0.4), (0.09, 0.62), (0.09, 0.62)]
    bowl = [(0.32, 0.72), (0.45, 0.86), (0.5, 1), (0.5, 1), (0.45, 1), (0.45, 1), (0.42, 0.93)]
    return fit([lathe([*foot, *stem, *bowl], SIDES, IRON), lathe([(0.42, 0.93), (0, 0.99)], SIDES, COALS)])


def _batches(fire: Emitters, ground: Ground) -> list[Batch]:
    size, (x, y, z) = np.full_like(fire.positions, WIDTH), fire.positions.T
    size[:, 1] = np.clip(y - ground.height(x, z) - SUNK, LOWEST, TALLEST)
    feet = fire.positions - (size + SUNK) * (0, 1, 0)
    bowls = place(feet, size=size, id=fire.seeds, label=Label.STREET_FURNITURE)
    light = pack_material(0, colour_of(fire.effect.glow))
    pools = place(feet, size=(POOL_WIDTH, 1, POOL_WIDTH), material=light, id=fire.seeds)
    return [Batch(bowls, [Level(_mesh(), UNTIL)]), Batch(pools, [Level(unit_quad())], Layer.POOL)]
