"""The sounds of lifts, which are generated, and when each is heard."""

import math
from enum import Enum, auto
from functools import cache

import numpy as np
from numpy.typing import ArrayLike, NDArray

from vkcity.sim.indoors.dispatch import SLIDE
from vkcity.sim.indoors.life import Life
from vkcity.util.hashing import uniform
from vkcity.world.interiors.cache import Interiors

RATE = 22_050  # Samples a second.
FULL_WITHIN = 3.0  # Metres.
BELL_SECONDS, BELL_PITCH = 1.8, 880.0
BELL_PARTIALS = ((1.0, 0.3, 2.6), (2.76, 0.1, 5.0), (5.4, 0.04, 9.0))  # Pitch, loudness and decay a second.
RUMBLE_SAMPLES, RUMBLE = 40, 0.6  # Samples that the noise is smoothed over, and its loudness.
THUD_PITCH, THUD_DECAY, THUD, THUD_SECONDS = 70.0, 28.0, 0.25, 0.25


class Sound(Enum):
    BELL = auto()
    SLIDING = auto()


@cache
def samples(sound: Sound) -> NDArray[np.float32]:
    if sound is Sound.BELL:
        time = np.arange(0, BELL_SECONDS, 1 / RATE)
        wave = sum(_struck(time, pitch * BELL_PITCH, decay) * loud for pitch, loud, decay in BELL_PARTIALS)
        return np.asarray(wave, np.float32)
    time, window = np.arange(0, SLIDE + THUD_SECONDS, 1 / RATE), np.hanning(RUMBLE_SAMPLES)
    noise = np.convolve(uniform(np.arange(len(time)), "rollers", -1, 1), window / window.sum(), "same")
    rolling = RUMBLE * noise * np.sin(np.pi * np.minimum(time / SLIDE, 1))
    return (rolling + THUD * _struck(np.maximum(time - SLIDE, 0), THUD_PITCH, THUD_DECAY)).astype(np.float32)


def _struck(time: NDArray[np.float64], pitch: float, decay: float) -> NDArray[np.float64]:
    return np.sin(math.tau * pitch * time) * np.exp(-decay * time)


def heard(life: Life, interiors: Interiors, ear: ArrayLike, since: float) -> list[tuple[Sound, float]]:
    """The sounds that began on a listener's floor since a time, each with its loudness from 0 to 1."""
    if not (room := interiors.room_at(ear)):
        return []
    round_, found = life.building_life(room[0]).rounds.at(life.time), []
    now = (life.time - round_.start) % round_.period
    for run in round_.runs:
        for stop in run.service.stops:
            if stop.floor == room[1] and stop.closes > stop.arrives:
                slides = [(Sound.SLIDING, time) for time in (stop.arrives, stop.closes)]
                events = [(Sound.BELL, stop.arrives), *slides]
                for sound in (sound for sound, time in events if 0 <= now - time < life.time - since):
                    gap = math.hypot(*(run.lift.point(0, 0) - np.asarray(ear))[::2])
                    found.append((sound, FULL_WITHIN / max(gap, FULL_WITHIN)))
    return found
