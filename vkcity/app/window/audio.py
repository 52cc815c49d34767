"""Plays the lifts' sounds to a walker. Without the `audio` extra, or without a device, it is silent."""

import os
from collections import deque
from collections.abc import Generator, Iterator
from contextlib import ExitStack, contextmanager
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike, NDArray

from vkcity.sim.indoors.sounds import RATE, heard, samples
from vkcity.world.world import World

BUFFER_MS = 60
STANDARD_ERROR = 2
LONGEST_GAP = 1.0  # Seconds of the world's time. Sounds within a longer jump are not played.


class Audio:
    def __init__(self) -> None:
        self._queued: deque[NDArray[np.float32]] = deque()
        self._closing, self._time = ExitStack(), 0.0

    def follow(self, world: World, ear: ArrayLike) -> None:
        if not (life := world.simulation.life) or not world.interiors:
            return
        since, self._time = self._time, life.time
        if 0 < life.time - since < LONGEST_GAP:
            for sound, loudness in heard(life, world.interiors, ear, since):
                if self._is_open:
                    self._queued.append(samples(sound) * np.float32(loudness))

    def close(self) -> None:
        self._closing.close()

    @cached_property
    def _is_open(self) -> bool:
        """Whether there is an audio device. It is opened for the first sound."""
        try:
            import miniaudio
        except ImportError:
            return False
        stream = mixed(self._queued)
        next(stream)
        try:
            with _muted_errors():
                device = miniaudio.PlaybackDevice(miniaudio.SampleFormat.FLOAT32, 1, RATE, BUFFER_MS)
            self._closing.enter_context(device).start(stream)
        except miniaudio.MiniaudioError:
            return False
        return True


def mixed(queued: deque[NDArray[np.float32]]) -> Generator[bytes, int, None]:
    """Mix the queued sounds. It runs on the audio thread, which sends it how many samples it wants."""
    playing: list[NDArray[np.float32]] = []
    count = yield b""
    while True:
        playing += [queued.popleft() for _ in range(len(queued))]
        block = np.zeros(count, np.float32)
        for sound in playing:
            block[: len(sound)] += sound[:count]
        playing = [sound[count:] for sound in playing if len(sound) > count]
        count = yield block.clip(-1, 1).tobytes()


@contextmanager
def _muted_errors() -> Iterator[None]:
    """Silence standard error, where ALSA writes thirty lines when it finds no sound card."""
    kept = os.dup(STANDARD_ERROR)
    try:
        with Path(os.devnull).open("wb") as nowhere:
            os.dup2(nowhere.fileno(), STANDARD_ERROR)
        yield
    finally:
        os.dup2(kept, STANDARD_ERROR)
        os.close(kept)
