"""The keys of a scene's terrain: surfaces, each a field made of shapes and noise."""

from typing import Annotated, Literal

import msgspec
from msgspec import Meta, field

from vkcity.scene.fields import doc

MOST_SURFACES = 8
MOST_SHAPES = 2_000  # Of a surface, with copies and octaves.
FARTHEST = 100_000

Coordinate = Annotated[float, Meta(ge=-FARTHEST, le=FARTHEST)]
Length = Annotated[float, Meta(ge=0, le=FARTHEST)]
Point = tuple[Coordinate, Coordinate, Coordinate]

SOLID_KEYS = ("op", "blend", "at", "radius", "count", "spread", "clearing")
# What each kind of shape may set, and what it must.
KEYS = {
    "ground": (("op", "blend", "at"), ()),
    "sphere": (SOLID_KEYS, ("radius",)),
    "box": ((*SOLID_KEYS, "size", "turn"), ("size",)),
    "capsule": ((*SOLID_KEYS, "to"), ("radius", "to")),
    "noise": (("form", "amplitude", "wavelength", "octaves", "at", "spread", "clearing"), ("amplitude",)),
}


class Shape(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """One step in making a field. Each acts on all that came before it in its surface."""

    kind: Annotated[
        Literal["ground", "noise", "sphere", "box", "capsule"],
        doc("`ground` is all below a height. `noise` displaces the shapes before it."),
    ]
    op: Annotated[Literal["union", "subtract"], doc("Whether a shape adds or carves.")] = "union"
    blend: Annotated[Length, doc("Metres over which the join is smoothed.")] = 0.0
    at: Annotated[Point, doc("Its middle, or a capsule's first end.")] = (0.0, 0.0, 0.0)
    to: Annotated[Point | None, doc("A capsule's other end.")] = None
    size: Annotated[tuple[Length, Length, Length] | None, doc("A box's sides.")] = None
    radius: Annotated[Length, doc("Of a sphere, a capsule, or a box's edges.")] = 0.0
    turn: Annotated[float, doc("Degrees that a box is turned about +Y.", ge=-360, le=360)] = 0.0
    count: Annotated[
        int, doc("Scatter this many copies, half sunk in what is there.", ge=0, le=MOST_SHAPES)
    ] = 0
    spread: Annotated[Length, doc("How far from `at` copies or noise reach. 0: noise has no end.")] = 0.0
    clearing: Annotated[Length, doc("How far from `at` copies or noise begin.")] = 0.0
    form: Annotated[
        Literal["hills", "ridges", "rough", "layers"],
        doc("Noise that is the same at every height, or 3D noise: even, or in level beds."),
    ] = "hills"
    amplitude: Annotated[
        float, doc("Metres that the first octave of noise moves the surface.", ge=0, le=2_000)
    ] = 0.0
    wavelength: Annotated[float, doc("The width of its features.", ge=1, le=FARTHEST)] = 100.0
    octaves: Annotated[int, doc("Each is about half as wide and as high.", ge=1, le=12)] = 4

    def __post_init__(self) -> None:
        allowed, needed = KEYS[self.kind]
        fields = msgspec.structs.fields(self)[1:]
        stated = [key.name for key in fields if getattr(self, key.name) != key.default]
        if stray := [key for key in stated if key not in allowed]:
            raise ValueError(f"a {self.kind} shape has no {stray[0]}. Its keys are {', '.join(allowed)}.")
        if missing := [key for key in needed if key not in stated]:
            raise ValueError(f"a {self.kind} shape needs its {missing[0]}.")
        if self.kind != "noise" and not self.count and (self.spread or self.clearing):
            raise ValueError("spread and clearing place copies, so they need a count.")
        if (self.count or self.spread) and self.spread <= self.clearing:
            raise ValueError(f"spread must be more than clearing, which is {self.clearing:g}.")


class Surface(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """A solid of one material."""

    material: Annotated[
        Literal["land", "sandstone", "granite", "water"],
        doc("`land` is sandstone with grass on its gentle slopes."),
    ] = "land"
    trees: Annotated[int, doc("At most this many trees grow on it.", ge=0, le=20_000)] = 0
    shapes: Annotated[dict[str, Shape], doc("Applied in the order of the file.")] = field(
        default_factory=dict
    )

    def __post_init__(self) -> None:
        shapes = list(self.shapes.values())
        if not shapes or shapes[0].kind == "noise" or shapes[0].op == "subtract":
            raise ValueError(
                'its first shape must add something, such as shapes.floor = { kind = "ground" }.'
            )
        total = sum(shape.octaves if shape.kind == "noise" else max(shape.count, 1) for shape in shapes)
        if total > MOST_SHAPES:
            raise ValueError(
                f"it has {total:,} shapes, copies and octaves, and the limit is {MOST_SHAPES:,}."
            )
