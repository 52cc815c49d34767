"""The keys of a scene's emitters and of its weather."""

from typing import Annotated, Literal

import msgspec
from msgspec import Meta

from vkcity.scene.camera import Point
from vkcity.scene.fields import Text, check_colours, doc

MOST_PARTICLES = 1_500_000  # Of all a scene's emitters.
MOST_FRAMES = 256  # In one sprite.
COLOUR_KEYS = ("colour", "glow", "end_glow")

Share = Annotated[float, Meta(ge=0, le=1)]
Metres = Annotated[float, Meta(ge=0, le=1000)]
Offset = Annotated[float, Meta(ge=-1000, le=1000)]
Vector = tuple[Offset, Offset, Offset]
Cells = Annotated[int, Meta(ge=1, le=MOST_FRAMES)]


class Emitter(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """A source of particles. Keys left unset take the values of its `effect`."""

    effect: Annotated[
        Literal["smoke", "steam", "fire", "sparks", "firework", "fountain"],
        doc("What it emits, and the values of the keys that are left unset."),
    ] = "smoke"
    position: Annotated[Point, doc("Where it is, in metres from its `anchor`.")] = (0, 0, 0)
    anchor: Annotated[
        Literal["world", "street"],
        doc("The world's origin, or the ground under the `street` view, then the default view."),
    ] = "world"
    copies: Annotated[int, doc("How many stand in a row.", ge=1, le=1000)] = 1
    step: Annotated[Vector, doc("From each copy to the next.")] = (0, 0, -10)
    brazier: Annotated[bool, doc("Stand an iron bowl under it, which lights the ground.")] = False
    count: Annotated[
        Annotated[int, Meta(ge=1, le=MOST_PARTICLES)] | None,
        doc("Particles in each copy. Each is born again after its `life`."),
    ] = None
    life: Annotated[
        Annotated[float, Meta(ge=0.1, le=120)] | None, doc("The longest that one lives, in seconds.")
    ] = None
    phase: Annotated[Share | None, doc("How far through its life a firework is at time 0.")] = None
    radius: Annotated[Metres | None, doc("Of the level disc on which they are born.")] = None
    direction: Annotated[Vector | None, doc("Which way they are thrown.")] = None
    spread: Annotated[
        Annotated[float, Meta(ge=0, le=180)] | None, doc("Degrees by which they stray from that.")
    ] = None
    speed: Annotated[Metres | None, doc("At birth, in metres a second.")] = None
    lift: Annotated[Offset | None, doc("Upward acceleration: -9.8 is a free fall.")] = None
    drag: Annotated[
        Annotated[float, Meta(ge=0.05, le=50)] | None,
        doc("How fast they take on the wind's speed, per second."),
    ] = None
    size: Annotated[Metres | None, doc("The sprite's width at birth, in metres.")] = None
    end_size: Annotated[Metres | None, doc("Its width at death.")] = None
    spin: Annotated[
        Annotated[float, Meta(ge=0, le=3600)] | None,
        doc("The fastest turn, in degrees a second. At 0 the sprite's top leads the way."),
    ] = None
    colour: Annotated[Text | None, doc("What it reflects of the light, as `#rrggbb`.")] = None
    glow: Annotated[Text | None, doc("The colour of its own light at birth.")] = None
    end_glow: Annotated[Text | None, doc("The colour of its own light at death.")] = None
    brightness: Annotated[
        Annotated[float, Meta(ge=0, le=100)] | None, doc("Of its own light: 1 is white paper by day.")
    ] = None
    opacity: Annotated[Share | None, doc("Multiplies the sprite's alpha.")] = None
    blend: Annotated[
        Literal["alpha", "additive"] | None, doc("Whether it covers what is behind, or adds to it.")
    ] = None
    sprite: Annotated[Text | None, doc("A PNG to draw instead of the effect's own.")] = None
    columns: Annotated[Cells, doc("Of frames in that PNG.")] = 1
    rows: Annotated[Cells, doc("Of frames in that PNG.")] = 1
    flipbook: Annotated[
        bool | None, doc("Play the frames over a life, as your own sprite does, or keep one at random.")
    ] = None

    def __post_init__(self) -> None:
        check_colours(self, COLOUR_KEYS)
        if self.direction is not None and not any(self.direction):
            raise ValueError("direction must not be [0, 0, 0]. For every direction, set spread to 180.")
        if not 1 <= self.columns * self.rows <= (MOST_FRAMES if self.sprite else 1):
            raise ValueError(
                f"columns and rows cut a `sprite` of your own into at most {MOST_FRAMES} frames."
            )


class Weather(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """What falls from the sky, and the wind that carries it and all smoke."""

    kind: Annotated[
        Literal["clear", "rain", "snow"],
        doc("Rain and snow cloud the sky, and wet or whiten what has no roof."),
    ] = "clear"
    strength: Annotated[float, doc("From the first drops to a downpour.", ge=0, le=1)] = 0.7
    wind: Annotated[float, doc("Metres a second.", ge=0, le=30)] = 1.6
    wind_from: Annotated[float, doc("A compass bearing: 270 is the west.", ge=0, le=360)] = 250.0
