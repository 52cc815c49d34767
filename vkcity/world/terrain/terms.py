"""A field is a list of terms, which the host and a shader both interpret. So editing one compiles nothing.

A field's value is positive inside, and about the distance to the surface in metres.
"""

import math
from enum import IntEnum

import numpy as np
from numpy.typing import ArrayLike

from vkcity.arrays import Floats, Records
from vkcity.scene.terrain import Shape
from vkcity.util.hashing import derive, uniform

Terms = Records

FAR = 1e7  # Metres. It stands for infinity.
SHARPEST_BLEND = 1e-3
LACUNARITY = 2.07  # Not two, so that the octaves' lattices never line up.
GAINS = {"hills": 0.45, "ridges": 0.45, "rough": 0.52, "layers": 0.55}
BEDDING = 9.0  # Rock strata are this many times as wide as they are thick.
NOISE_CONSTANTS = {
    "STRIDE_X": 0x8DA6B343,
    "STRIDE_Y": 0xCB1AB31F,
    "STRIDE_Z": 0xD8163841,
    "MIXER": 0x846CA68B,
}


class Term(IntEnum):
    """Terms of a kind that follow one another are run in one loop."""

    END = 0
    SHAPE = 1
    FLAT_NOISE = 2  # The same at every height.
    SOLID_NOISE = 3
    NEXT_SOLID = 4  # Starts afresh. The result is the union.


# A sphere is a rounded box with no extent, and a capsule one with an extent along one axis.
TERM = np.dtype([
    ("centre", "f4", 3),
    ("kind", "u4"),
    ("along", "f4", 3),  # A shape's own +X. For noise, lattice cells to a metre: two across, and then up.
    ("weight", "f4"),  # 1 to add a shape and -1 to subtract it. For noise, its amplitude.
    ("up", "f4", 3),  # A shape's own +Y.
    ("radius", "f4"),
    ("extent", "f4", 3),  # Half a shape's sides. For noise: its clearing, its spread and its fade.
    ("blend", "f4"),  # For solid noise, the most that the terms after it add,
    ("skipped", "u4"),  # and their number, if all are solid noise too.
    ("seed", "u4"),
    ("variant", "u4"),  # 1 for a shape that is the ground plane, and for noise that is ridged.
    ("detail", "f4"),  # The width of what it makes. Cells much wider than this leave it out.
])  # fmt: skip


def marker(kind: Term) -> Terms:
    terms = np.zeros(1, TERM)
    terms["kind"] = kind
    return terms


def solid(shape: Shape) -> Terms:
    """One term for the ground, a sphere, a box or a capsule."""
    turn = math.radians(shape.turn)
    centre = np.array(shape.at)
    along, up = np.array([math.cos(turn), 0, -math.sin(turn)]), np.array([0, 1, 0])
    extent, radius = np.zeros(3), shape.radius
    if shape.size:
        radius = min(radius, min(shape.size) / 2)
        extent = np.divide(shape.size, 2) - radius
    elif shape.to and shape.to != shape.at:
        half = (shape.to - centre) / 2
        extent[0] = np.linalg.norm(half)
        centre, along = centre + half, half / extent[0]
        up = np.cross(along, np.eye(3)[np.abs(along).argmin()])
    is_ground = shape.kind == "ground"
    return _terms(
        1,
        kind=Term.SHAPE,
        centre=centre,
        along=along,
        up=up / np.linalg.norm(up),
        extent=extent,
        radius=radius,
        weight=1 if shape.op == "union" else -1,
        blend=max(shape.blend, SHARPEST_BLEND),
        variant=is_ground,
        detail=FAR if is_ground else 2 * (extent.min() + radius),
    )


def octaves(shape: Shape, seed: ArrayLike) -> Terms:
    number = np.arange(shape.octaves)
    seeds, widths = derive(seed, number), shape.wavelength / LACUNARITY**number
    turns = uniform(seeds, "turn", 0, 2 * np.pi)
    is_flat, squash = shape.form in ("hills", "ridges"), BEDDING if shape.form == "layers" else 1
    upward = np.full(shape.octaves, 0 if is_flat else squash)
    return _terms(
        shape.octaves,
        kind=Term.FLAT_NOISE if is_flat else Term.SOLID_NOISE,
        centre=shape.at,
        along=np.column_stack([np.cos(turns), np.sin(turns), upward]) / widths[:, None],
        weight=shape.amplitude * GAINS[shape.form] ** number,
        extent=(shape.clearing or -FAR, shape.spread or FAR, shape.wavelength),
        seed=seeds,
        variant=shape.form == "ridges",
        detail=widths / squash / 2,
    )


def _terms(count: int, **fields: ArrayLike) -> Terms:
    terms = np.zeros(count, TERM)
    for name, value in fields.items():
        terms[name] = value
    return terms


def axes(terms: Terms) -> Floats:
    """Each shape's own axes, as rows."""
    along, up = terms["along"], terms["up"]
    return np.stack([along, up, np.cross(along, up)], axis=1).astype(float)


def with_shortcuts(terms: Terms) -> Terms:
    """A copy of term lists, each ending in a marker, with the fields set that let a shader skip noise."""
    terms, place = terms.copy(), np.arange(len(terms))
    is_noise = terms["kind"] == Term.SOLID_NOISE
    run_end = np.minimum.accumulate(np.where(is_noise, len(terms), place)[::-1])[::-1]
    sums = np.cumsum(terms["weight"] * is_noise, dtype=float)
    # Only a list's last run of noise may be skipped: a later term could bring any value back to zero.
    is_last = is_noise & np.isin(terms["kind"][run_end], (Term.END, Term.NEXT_SOLID))
    terms["skipped"][is_last] = (run_end - place - 1)[is_last]
    terms["blend"][is_last] = (sums[run_end] - sums)[is_last]
    return terms


def influence(terms: Terms) -> tuple[Floats, Floats]:
    """The box outside which each term cannot move the surface, whatever later terms do to it."""
    is_shape = terms["kind"] == Term.SHAPE
    later_noise = np.cumsum(np.where(is_shape, 0, terms["weight"])[::-1])[::-1]
    later_blend = np.maximum.accumulate(terms["blend"][::-1])[::-1]
    margin = terms["radius"] + later_blend + later_noise
    half = np.einsum("ti,tij->tj", terms["extent"], np.abs(axes(terms))) + margin[:, None]
    half[~is_shape | (terms["variant"] > 0)] = np.inf
    return terms["centre"] - half, terms["centre"] + half
