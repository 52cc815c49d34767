"""Small files that could cost a great deal: vast halls, jagged outlines and heaps of footprints."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

from tools.bench.made_town import METRES_IN_A_DEGREE, ORIGIN, PLAIN

Building = tuple[list[np.ndarray], dict[str, Any]]  # Open rings in metres, and properties.


def hall(side: float, height: float, **tags: Any) -> list[Building]:
    return [([PLAIN * side], {"height": height, **tags})]


def jagged(vertices: int, radius: float = 500.0, depth: float = 10.0) -> list[Building]:
    """A disc whose corners each lie up to `depth` metres inside its rim."""
    turns = np.linspace(0, 2 * np.pi, vertices, endpoint=False)
    reach = radius - np.random.default_rng(1).uniform(0, depth, vertices)
    return [([reach[:, None] * np.column_stack([np.cos(turns), np.sin(turns)])], {"height": 20})]


def heap(count: int, side: float = 40.0, scatter: float = 30.0, raised: bool = False) -> Iterator[Building]:
    """Squares of all heights and headings, which nearly all overlap one another."""
    dice = np.random.default_rng(2)
    for _ in range(count):
        corners = (PLAIN @ (side, side * 1j) - side * (0.5 + 0.5j)) * np.exp(1j * dice.uniform(0, np.pi))
        ring = np.column_stack([corners.real, corners.imag]) + dice.uniform(0, scatter, 2)
        height = dice.uniform(5, 60)
        yield [ring], {"height": height, "min_height": raised * dice.uniform(0, height - 2)}


def steps(count: int, side: float = 40.0, step: float = 0.01) -> Iterator[Building]:
    """Squares in a diagonal row, each a little taller than the last."""
    for number in range(count):
        yield [PLAIN * side + number * step], {"height": 10 + 20 * number / count}


def lattice(count: int, pitch: float = 2.0, width: float = 0.8) -> Iterator[Building]:
    """So many thin bars that run east, each crossed by as many that run north."""
    for number in range(count):
        bar = PLAIN * (count * pitch, width) + (0, number * pitch)
        yield [bar], {"height": 10 + number % 7}
        yield [bar[:, ::-1]], {"height": 10.5 + number % 5}


def write_buildings(path: Path, buildings: Iterable[Building]) -> Path:
    features = [
        {"properties": tags, "geometry": {"type": "Polygon", "coordinates": list(map(_degrees, rings))}}
        for rings, tags in buildings
    ]
    path.write_text(json.dumps({"type": "FeatureCollection", "features": features}))
    return path


def _degrees(ring: np.ndarray) -> list[list[float]]:
    return (ORIGIN + np.concatenate([ring, ring[:1]]) / METRES_IN_A_DEGREE).tolist()
