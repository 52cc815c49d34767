"""How particles behave: the effects that a scene can name, and those of the city and the weather."""

from pathlib import Path
from typing import NamedTuple

OWN_SPRITES = Path(__file__).with_name("sprites")  # Made by tools/sprites.py.
GRAVITY = 9.8


class SpriteAtlas(NamedTuple):
    path: Path
    grid: tuple[int, int] = (1, 1)


SMOKE_PUFFS = SpriteAtlas(OWN_SPRITES / "smoke.png", (2, 2))
FLAMES = SpriteAtlas(OWN_SPRITES / "fire.png", (4, 4))
SPARK = SpriteAtlas(OWN_SPRITES / "spark.png")
DROP = SpriteAtlas(OWN_SPRITES / "rain.png")
FLAKE = SpriteAtlas(OWN_SPRITES / "snow.png")
OWN_ATLASES = (SMOKE_PUFFS, FLAMES, SPARK, DROP, FLAKE)


class ParticleEffect(NamedTuple):
    """Fields that share a name with a key of `Emitter` mean the same."""

    atlas: SpriteAtlas
    count: int  # type: ignore[assignment]  # It hides the tuple's method, which has no use here.
    life: float
    size: float
    end_size: float
    speed: float = 0.0
    direction: tuple[float, float, float] = (0, 1, 0)
    spread: float = 10.0
    radius: float = 0.0
    lift: float = 0.0
    drag: float = 1.0
    spin: float = 0.0
    colour: str = "#ffffff"
    glow: str = "#000000"
    end_glow: str = "#000000"
    brightness: float = 1.0
    opacity: float = 1.0
    blend: str = "alpha"
    flipbook: bool = False
    phase: float = 0.0
    variety: float = 0.3  # The most by which a particle's speed, size and life are reduced, as a share.
    windage: float = 1.0  # The share of the wind that reaches it.
    sway: float = 0.0  # Metres that it wanders by the end of its life.
    streak: float = 0.0  # Seconds of its motion that its sprite is stretched over.
    fade_in: float = 0.1  # Shares of its life.
    fade_out: float = 0.8
    burst: bool = False  # All are born at once, in one place.
    trail: int = 1  # How many particles follow each path, one behind another.
    until: float = 1500.0  # Metres from the eye at which it has faded away.
    wraps: bool = False  # Fills the open air, tiled every 2 * `until` metres, which is a power of two.


SMOKE = ParticleEffect(
    SMOKE_PUFFS, 40, 7.0, 0.9, 5.0, speed=1.6, spread=16, radius=0.15, lift=0.9, drag=0.7, spin=22,
    colour="#8c8884", opacity=0.5, windage=0.6, sway=0.7,
)  # fmt: skip
STEAM = SMOKE._replace(
    count=24, life=4.0, size=0.6, end_size=3.6, colour="#f4f4f4", opacity=0.34, windage=0.3
)
FIRE = ParticleEffect(
    FLAMES, 22, 0.9, 1.3, 1.1, speed=1.0, spread=12, radius=0.28, lift=2.8, drag=1.4, colour="#000000",
    glow="#ffa63c", end_glow="#ff3c08", brightness=2.0, blend="additive", flipbook=True, windage=0.25,
    sway=0.1, streak=0.1, fade_in=0.2, fade_out=0.6,
)  # fmt: skip
SPARKS = ParticleEffect(
    SPARK, 500, 2.2, 0.11, 0.05, speed=13, spread=11, lift=-GRAVITY, drag=0.7, colour="#000000",
    glow="#ffdc96", end_glow="#ff5a10", brightness=14, blend="additive", variety=0.5, windage=0.3,
    streak=0.045, fade_in=0.01, fade_out=0.4,
)  # fmt: skip
FIREWORK = SPARKS._replace(
    count=2880, life=3.6, size=0.9, end_size=0.55, speed=52, spread=180, radius=6, lift=-4.0, drag=1.5,
    glow="#ffc878", brightness=9, variety=0.3, streak=0.12, fade_out=0.6, burst=True, trail=12, phase=0.35,
    until=6000,
)  # fmt: skip
FOUNTAIN = ParticleEffect(
    DROP, 900, 1.7, 0.16, 0.22, speed=8.0, spread=9, radius=0.08, lift=-GRAVITY, drag=0.25, colour="#e8f4ff",
    glow="#9cb4c8", end_glow="#607888", brightness=0.5, opacity=0.75, variety=0.25, windage=0.3, streak=0.07,
    fade_in=0.01, fade_out=0.25, until=260,
)  # fmt: skip
EFFECTS = {
    "smoke": SMOKE,
    "steam": STEAM,
    "fire": FIRE,
    "sparks": SPARKS,
    "firework": FIREWORK,
    "fountain": FOUNTAIN,
}

# The city has thousands of these, so each is a few large puffs, drawn no farther than what emits them.
HOUSE_SMOKE = SMOKE._replace(count=14, size=1.1, end_size=5.5, colour="#d4d4d8", opacity=0.55, until=210)
WORKS_SMOKE = SMOKE._replace(
    count=28, life=24, size=5, end_size=36, speed=4, lift=0.5, drag=0.3, spin=8, colour="#dcdad8",
    opacity=0.6, windage=1.8, sway=5, fade_in=0.02, until=3200,
)  # fmt: skip
DRAIN_STEAM = STEAM._replace(count=16, size=1.1, end_size=4.4, opacity=0.5, until=160)
FOUNTAIN_JET = FOUNTAIN._replace(count=256, size=0.25, end_size=0.35, life=2.0, speed=6.8, spread=15)
FOUNTAIN_SPILL = FOUNTAIN._replace(
    count=192, size=0.25, end_size=0.3, life=1.0, speed=2.6, spread=75, radius=1.2
)

_RAIN = ParticleEffect(
    DROP, 0, 1.0, 0.022, 0.022, spread=0, lift=-9 * 20, drag=20, colour="#dce6f4", glow="#485060",
    end_glow="#485060", brightness=0.4, opacity=0.75, streak=0.05, fade_in=0.15, fade_out=0.15, wraps=True,
)  # fmt: skip
_SNOW = ParticleEffect(
    FLAKE, 0, 6.0, 0.05, 0.05, speed=0.5, spread=180, lift=-1.1 * 4, drag=4, spin=90, glow="#606878",
    end_glow="#606878", brightness=0.5, variety=0.5, sway=0.5, fade_out=0.1, wraps=True,
)  # fmt: skip
# Nested volumes round the eye. The outer has fewer, larger particles for its size.
WEATHER = {
    "rain": (
        _RAIN._replace(count=30_000, until=8),
        _RAIN._replace(count=40_000, until=32, size=0.07, end_size=0.07, streak=0.1),
    ),
    "snow": (
        _SNOW._replace(count=36_000, until=8),
        _SNOW._replace(count=70_000, until=32, size=0.14, end_size=0.14),
    ),
}
