"""A person on foot: stands on what is below, climbs steps, slides along walls and opens doors."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from vkcity.errors import InputError
from vkcity.model.materials import Label
from vkcity.query import Hits, probes
from vkcity.sim.balls import GRAVITY
from vkcity.sim.vehicle_collision import VehicleCollision
from vkcity.world.world import World

EYE_HEIGHT, RADIUS, STEP_HEIGHT, ARM = 1.62, 0.24, 0.3, 2.5
FASTEST_FALL = 55.0
LONGEST_FALL = 20.0  # Metres. A walker set down from higher up starts this far above the ground.
FASTEST, LONGEST_MOVE = 50.0, 60.0  # Metres a second, and seconds.
# A move is made in strides well under the radius, so that no frame rate carries the body through a wall.
LONGEST_STRIDE, LONGEST_TICK = 0.1, 0.05
PUSHES = 6  # The most tries at leaving a corner.
SKIN = 0.004  # Metres by which the body may press into a surface.

# The body is a column of spheres, from just over the highest step to the top of the head.
BODY = np.array([(0, height, 0) for height in np.linspace(STEP_HEIGHT + RADIUS, EYE_HEIGHT, 6)])
# Rays go down from a step's height. There are several, so that no crack swallows them all.
SOLES = np.array([(x, STEP_HEIGHT, z) for x, z in ((0, 0), (0.1, 0), (-0.1, 0), (0, 0.1), (0, -0.1))])
HEADINGS = np.linspace(0, 2 * math.pi, 12, endpoint=False)
ESCAPES = np.array(
    [(r * math.cos(a), 0, r * math.sin(a)) for r in (0.1, 0.2, 0.3, 0.45, 0.7) for a in HEADINGS]
)
DOWN = (0.0, -1.0, 0.0)
BUTTON = "button"

Point = NDArray[np.float64]


class Handle(NamedTuple):
    """Something within reach that opens."""

    instance: int
    name: str  # door, drawer, cupboard, box, tin or BUTTON.
    is_open: bool

    @property
    def verb(self) -> str:
        return "Press" if self.name == BUTTON else "Close" if self.is_open else "Open"


class Footing(NamedTuple):
    height: float  # -inf over nothing.
    is_wet: bool


class Walker:
    """It starts with its eye at a point, and falls from there. Panes are as solid to it as walls.

    So are moving cars. They do not stop for it: one that drives at it pushes it aside.
    It passes through people, indoors and out.
    """

    def __init__(self, world: World, eye: ArrayLike) -> None:
        self.world, self._searcher = world, world.source.searcher
        hits = self._cast(probes.one_ray(eye, DOWN, math.inf))
        if hits.distance[0] == math.inf:
            raise InputError("There is nothing below to stand on.")
        (below,) = hits.listed()
        self.feet = np.add(below.point, (0, min(max(below.distance - EYE_HEIGHT, 0), LONGEST_FALL), 0))
        self.on_ground = below.distance <= EYE_HEIGHT
        self._falling = 0.0  # Metres a second.
        self._time = world.simulation.time
        self._vehicles = VehicleCollision(world.simulation, RADIUS)

    @property
    def eye(self) -> Point:
        return self.feet + np.array([0, EYE_HEIGHT, 0])

    def move(self, velocity: tuple[float, float], seconds: float) -> None:
        """Try to go at this many metres a second along x and z."""
        wish = probes.numbers(velocity)
        if wish.shape != (2,) or not (speed := math.hypot(*wish)) <= FASTEST:
            raise InputError(f"The velocity must be (x, z), at most {FASTEST:g} m/s, not {velocity!r}.")
        if (time := probes.numbers(seconds)).ndim or not 0 <= time <= LONGEST_MOVE:
            raise InputError(f"A move lasts from 0 to {LONGEST_MOVE:g} seconds, not {seconds!r}.")
        self.ride()
        self._dodge()
        ticks = math.ceil(max(speed * time / LONGEST_STRIDE, time / LONGEST_TICK))
        for _ in range(ticks):
            self._stride(np.array([wish[0], 0, wish[1]]) * time / ticks)
            self._fall(float(time) / ticks)

    def ride(self) -> float:
        """Go with the lift underfoot, as far as it has moved since the last call. Returns the rise."""
        if not (life := self.world.simulation.life) or life.time == self._time:
            return 0.0
        rise, self._time = life.carried(self.feet, self._time), life.time
        self.feet[1] += rise
        return rise

    def handle(self, direction: ArrayLike) -> Handle | None:
        """What the eye looks at that way, if it opens or is a button, and is within reach."""
        hit = self._searcher.raycast(self.eye, direction, ARM, glass=True)
        if hit and self.world.simulation.life and self.world.simulation.life.is_button(hit.instance):
            return Handle(hit.instance, BUTTON, False)
        name = hit and self._searcher.movable(hit.instance)
        return Handle(hit.instance, name, self.world.is_open(hit.instance)) if hit and name else None

    def use(self, direction: ArrayLike) -> Handle | None:
        """Open, shut or press what `handle` finds that way. Returns it in its new state."""
        if not (handle := self.handle(direction)):
            return None
        if handle.name == BUTTON:
            self.world.press(handle.instance)
            return handle
        (self.world.close if handle.is_open else self.world.open)(handle.instance)
        return handle._replace(is_open=not handle.is_open)

    def _dodge(self) -> None:
        """A car has driven into the body: leave by a side, so as not to be swept along the road."""
        if (ways := self._vehicles.ways_out(self.feet)) and min(map(abs, ways)) > SKIN:
            any(self._shift(self.feet + np.array([way.real, 0, way.imag])) for way in ways)

    def _stride(self, step: Point) -> None:
        """Go forward, up or down a step, and back out of whatever that touched. Or else stay."""
        if (freed := self._free(self._stand(self.feet + step)[0])) is not None:
            self._shift(freed)
        elif self._deepest(self.feet)[0] > SKIN:
            self._escape()

    def _escape(self) -> None:
        """A door has swung into the body, or it was set down in something: take the nearest free place."""
        for feet in self.feet + ESCAPES:
            if self._deepest(feet)[0] <= SKIN and self._shift(feet):
                return

    def _shift(self, wanted: Point) -> bool:
        """Move there, unless that goes through something, off the world or from land into water."""
        if np.array_equal(wanted, self.feet):
            return True
        feet, footing = self._stand(wanted)
        is_brink = footing.height == -math.inf or (footing.is_wet and not self._footing(self.feet).is_wet)
        if is_brink or self._is_barred(feet - self.feet):
            return False
        self.feet = feet
        return True

    def _fall(self, seconds: float) -> None:
        ground = self._footing(self.feet).height
        if ground == -math.inf:  # What was stood on has gone, and nothing is under it.
            return
        speed = min(self._falling + GRAVITY * seconds, FASTEST_FALL)
        self.feet[1] = max(self.feet[1] - (self._falling + speed) / 2 * seconds, ground)
        self.on_ground = bool(self.feet[1] == ground)
        self._falling = 0.0 if self.on_ground else speed

    def _footing(self, feet: Point) -> Footing:
        hits = self._cast(probes.spread(feet + SOLES, DOWN, probes.FARTHEST))
        best = hits.distance.argmin()
        return Footing(feet[1] + STEP_HEIGHT - hits.distance[best], hits.label[best] == Label.WATER)

    def _stand(self, feet: Point) -> tuple[Point, Footing]:
        """Feet that were on the ground follow it up and down steps."""
        footing = self._footing(feet)
        if footing.height >= feet[1] - STEP_HEIGHT * self.on_ground:
            feet = np.array([feet[0], footing.height, feet[2]])
        return feet, footing

    def _free(self, feet: Point) -> Point | None:
        """Where the body ends up when pushed sideways out of what it touches, or None if it stays stuck."""
        for _ in range(PUSHES):
            depth, push = self._deepest(feet)
            if depth <= SKIN:
                return feet
            feet = feet + push
        return None

    def _deepest(self, feet: Point) -> tuple[float, Point]:
        """The body's deepest penetration, in metres, and the level move that clears it."""
        if abs(way := min(self._vehicles.ways_out(feet), key=abs, default=0j)) > SKIN:
            return abs(way), np.array([way.real, 0, way.imag])
        centres = feet + BODY
        hits, spheres = self._searcher.touch(probes.spread(centres, 0, RADIUS), glass=True)
        if not len(solid := np.flatnonzero(hits.label != Label.PERSON)):
            return 0.0, np.zeros(3)
        best = solid[hits.distance[solid].argmin()]
        x, y, z = (centres[spheres[best]] - hits.point[best]).tolist()
        gap, needed = math.hypot(x, z), math.sqrt(max(RADIUS**2 - y**2, 0))
        away = np.array([x, 0, z]) / gap if gap > SKIN else hits.normal[best] * (1, 0, 1)
        return RADIUS - hits.distance[best], away * (needed - gap)

    def _is_barred(self, step: Point) -> bool:
        if not (length := math.hypot(*step)):
            return False
        rays = probes.spread(self.feet + BODY, step / length, length)
        return bool(self._cast(rays).distance.min() < math.inf)

    def _cast(self, rays: NDArray[np.void]) -> Hits:
        """What these PROBEs meet first, other than people."""
        hits = self._searcher.cast(rays, glass=True)
        while len(rows := np.flatnonzero(hits.label == Label.PERSON)):
            onward, passed = rays[rows], hits.distance[rows] + SKIN
            onward["origin"] += onward["direction"] * passed[:, None]
            onward["reach"] = np.maximum(onward["reach"] - passed, 0)
            beyond = self._searcher.cast(onward, glass=True)
            for name in Hits._fields:
                getattr(hits, name)[rows] = getattr(beyond, name)
            hits.distance[rows] += passed
        return hits
