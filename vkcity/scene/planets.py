"""The keys of a scene's planets."""

from collections.abc import Mapping
from typing import Annotated, Literal

import msgspec
from msgspec import Meta

from vkcity.errors import InputError
from vkcity.scene.fields import doc

MOST_PLANETS = 8
TALLEST_SHARE = 20  # Mountains are at most a planet's radius divided by this.
CLEARANCE = 1.25  # A moon's orbit is at least this many times the two radii, to clear mountains and air.


class Planet(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """A planet or a moon."""

    kind: Annotated[Literal["temperate", "desert", "frozen", "barren"], doc("Its ground, sea and air.")] = (
        "temperate"
    )
    radius: Annotated[float, doc("At sea level, in metres.", ge=10_000, le=10_000_000)] = 6_371_000.0
    mountains: Annotated[
        Annotated[float, Meta(ge=10, le=500_000)] | None,
        doc("About how high they rise, in metres. Left unset, a 600th of the radius."),
    ] = None
    around: Annotated[str | None, doc("For a moon, the name of its planet. Others go round the sun.")] = None
    orbit: Annotated[float, doc("The radius of its orbit, in metres.", ge=25_000, le=250_000_000)] = (
        100_000_000.0
    )
    period: Annotated[float, doc("Seconds for one orbit.", ge=1, le=1_000_000_000)] = 3600.0
    phase: Annotated[float, doc("Degrees along its orbit at time 0.", ge=-360, le=360)] = 0.0

    def __post_init__(self) -> None:
        if self.mountains and self.mountains > self.radius / TALLEST_SHARE:
            raise ValueError(
                f"mountains must be at most {self.radius / TALLEST_SHARE:,.0f} m, a {TALLEST_SHARE}th of "
                f"the radius, not {self.mountains:,.0f}."
            )


def check_system(planets: Mapping[str, Planet]) -> None:
    if len(planets) > MOST_PLANETS:
        raise InputError(f"A scene has at most {MOST_PLANETS} planets and moons, not {len(planets)}.")
    hosts = [name for name, planet in planets.items() if planet.around is None]
    places: dict[tuple, str] = {}
    for name, planet in planets.items():
        if planet.around is not None and planet.around not in hosts:
            raise InputError(
                f"planets.{name}.around must name a planet that goes round the sun "
                f"({', '.join(hosts) or 'there is none'}), not {planet.around!r}."
            )
        least = CLEARANCE * (planet.radius + (0 if planet.around is None else planets[planet.around].radius))
        if planet.orbit < least:
            raise InputError(
                f"planets.{name}.orbit must be at least {least:,.0f} m to clear what it goes round, "
                f"not {planet.orbit:,.0f}."
            )
        other = places.setdefault((planet.around, planet.orbit, planet.phase % 360), name)
        if other != name:
            raise InputError(
                f"The planets {other} and {name} are in one place. Give one another orbit or phase."
            )
