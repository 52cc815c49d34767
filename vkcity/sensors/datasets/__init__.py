"""Turns poses into the files of a dataset, here or on a cluster."""

from typing import NamedTuple


class PoseRequest(NamedTuple):
    """The options of `vkcity dataset` that choose the cameras."""

    source: str
    frames: int | None
    time: float
    seconds: float | None
    seed: int | None
    moving: bool
    up: str | None
    size: tuple[int, int]
    is_size_chosen: bool  # If not, a pose file's own size replaces it.
