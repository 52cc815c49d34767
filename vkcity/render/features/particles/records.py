"""A world's emitters as the records that the shaders read. Nothing here is done for each particle."""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from vkcity.arrays import Floats, Records
from vkcity.render.features.particles.layouts import BATCH_SIZE, EFFECT, GAMMA, PACKET, PACKET_SIZE
from vkcity.render.frame_constants import TIME_WRAP
from vkcity.render.layouts import TILE
from vkcity.scene.fields import colour_of
from vkcity.world.particles.effects import ParticleEffect, SpriteAtlas
from vkcity.world.particles.emitters import Emitters

MOST_SCATTERED = 16_384  # Room for those of the city's own particles that are in sight at once.


class ParticleSystem(NamedTuple):
    effects: Records
    packets: Records
    atlases: list[SpriteAtlas]  # In the order of their layers.
    capacity: int  # The most that are drawn: a whole number of batches.


def make_system(emitters: Sequence[Emitters], wind: Floats, spare: int = 0) -> ParticleSystem:
    """The emitters' records, then `spare` empty packets for those that come and go with tiles."""
    atlases = list(dict.fromkeys(each.effect.atlas for each in emitters))
    first_layers = np.cumsum([0, *(math.prod(atlas.grid) for atlas in atlases)])
    effects = np.array([effect_record(each.effect, wind) for each in emitters])
    effects["first_layer"] = first_layers[[atlases.index(each.effect.atlas) for each in emitters]]
    packets = np.concatenate([*map(_packets, emitters, range(len(emitters))), np.zeros(spare, PACKET)])
    counts = np.array([each.effect.count * len(each.positions) for each in emitters])
    scattered = np.array([each.scattered for each in emitters])
    most = int(counts[~scattered].sum() + min(counts[scattered].sum() + spare * PACKET_SIZE, MOST_SCATTERED))
    return ParticleSystem(effects, packets, atlases, -(-most // BATCH_SIZE) * BATCH_SIZE)


def packets_of(emitters: Iterable[Emitters], among: Sequence[Emitters]) -> Records:
    """The packets of further emitters, whose effects are `among` those that the system was made from."""
    effects = [each.effect for each in among]
    packets = (_packets(each, effects.index(each.effect)) for each in emitters)
    return np.concatenate([np.zeros(0, PACKET), *packets])


def effect_record(effect: ParticleEffect, wind: Floats) -> Records:
    lives = round(TIME_WRAP / effect.life)  # A whole number, so that nothing jumps when the clock wraps.
    terminal = wind * effect.windage + (0, effect.lift / effect.drag, 0)
    worked_out = {
        "life": TIME_WRAP / lives,
        "lives": lives,
        "stagger": 0 if effect.burst else 1 / effect.count,
        "direction": np.divide(effect.direction, math.hypot(*effect.direction)),
        "widest": math.cos(math.radians(effect.spread)),
        "terminal": terminal,
        "size": (effect.size, effect.end_size),
        "spin": math.radians(effect.spin),
        "fades": (effect.fade_in, effect.fade_out),
        "reach": _reach(effect, TIME_WRAP / lives, math.hypot(*terminal)),
        "colour": _linear(effect.colour),
        "cover": effect.blend == "alpha",
        "glow": _linear(effect.glow) * effect.brightness,
        "end_glow": _linear(effect.end_glow) * effect.brightness,
        "first_layer": 0,
        "frames": math.prod(effect.atlas.grid),
    }
    values = effect._asdict() | worked_out
    return np.array(tuple(values[name] for name in EFFECT.names or ()), EFFECT)


def _reach(effect: ParticleEffect, life: float, terminal_speed: float) -> float:
    coasting = -math.expm1(-effect.drag * life) / effect.drag
    travel = effect.speed * coasting + terminal_speed * (life - coasting) + effect.sway * math.sqrt(3)
    streak = effect.streak * max(effect.speed, terminal_speed)
    return effect.radius + travel + streak + max(effect.size, effect.end_size)


def _linear(colour: str) -> Floats:
    return (np.frombuffer(colour_of(colour).to_bytes(3), np.uint8) / 255) ** GAMMA


def _packets(emitters: Emitters, effect: int) -> Records:
    firsts = np.arange(0, emitters.effect.count, PACKET_SIZE)
    limits = np.iinfo(np.int16)
    tiles = np.clip(np.round(emitters.positions[:, ::2] / TILE), limits.min, limits.max)
    packets = np.zeros((len(tiles), len(firsts)), PACKET)
    packets["position"] = (emitters.positions - np.insert(tiles, 1, 0, axis=1) * TILE)[:, None]
    packets["tile"], packets["seed"], packets["effect"] = tiles[:, None], emitters.seeds[:, None], effect
    packets["first"], packets["count"] = firsts, np.minimum(emitters.effect.count - firsts, PACKET_SIZE)
    return packets.ravel()
