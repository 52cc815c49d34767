"""The emitters that a scene asks for, placed in its world."""

import math
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
from msgspec.structs import asdict

from vkcity.arrays import Floats, Seeds
from vkcity.errors import InputError
from vkcity.scene.camera import Camera
from vkcity.scene.particles import MOST_PARTICLES, Emitter, Weather
from vkcity.scene.settings import Scene
from vkcity.util.hashing import derive
from vkcity.world.ground.ground import Ground
from vkcity.world.particles.effects import EFFECTS, WEATHER, ParticleEffect, SpriteAtlas

Views = Callable[[str], Camera]  # Finds a view by its name.


class Emitters(NamedTuple):
    """Emitters of one effect."""

    effect: ParticleEffect
    positions: Floats  # N x 3
    seeds: Seeds
    scattered: bool = False  # All over the city, so that only a few are ever in range.


def wind_velocity(weather: Weather) -> Floats:
    bearing = math.radians(weather.wind_from)
    return weather.wind * np.array([-math.sin(bearing), 0, math.cos(bearing)])


def scene_emitters(scene: Scene, seed: int, view: Views, ground: Ground) -> list[Emitters]:
    """The scene's own emitters, in the order of their names, and then its weather."""
    emitters = [placed(name, each, seed, view, ground) for name, each in sorted(scene.emitters.items())]
    total = sum(each.effect.count * len(each.positions) for each in emitters)
    if total > MOST_PARTICLES:
        raise InputError(
            f"The emitters have {total:,} particles in all, and the limit is {MOST_PARTICLES:,}. "
            "Lower a `count` or `copies`."
        )
    return [*emitters, *_precipitation(scene.weather, seed)]


def placed(name: str, emitter: Emitter, seed: int, view: Views, ground: Ground) -> Emitters:
    origin = np.zeros(3)
    if emitter.anchor == "street":
        origin[::2] = view("street").eye[::2]
        origin = ground.lift(origin)
    copies = np.arange(emitter.copies)
    positions = origin + emitter.position + copies[:, None] * np.array(emitter.step)
    return Emitters(effect_of(emitter), positions, derive(seed, "emitter", name, copies))


def effect_of(emitter: Emitter) -> ParticleEffect:
    effect = EFFECTS[emitter.effect]
    if emitter.sprite:
        atlas = SpriteAtlas(Path(emitter.sprite), (emitter.columns, emitter.rows))
        effect = effect._replace(atlas=atlas, flipbook=True)
    stated = {key: value for key, value in asdict(emitter).items() if value is not None}
    return effect._replace(**{key: stated[key] for key in ParticleEffect._fields if key in stated})


def _precipitation(weather: Weather, seed: int) -> Iterator[Emitters]:
    for number, shell in enumerate(WEATHER.get(weather.kind, ())):
        if count := round(shell.count * weather.strength):
            yield Emitters(shell._replace(count=count), np.zeros((1, 3)), derive(seed, "weather", [number]))
