"""A whole building's plan: which floors it has, and the plan that each follows."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import shapely
from numpy.typing import ArrayLike

from vkcity.world.buildings import KERB_HEIGHT, Buildings, Use
from vkcity.world.hashing import derive
from vkcity.world.interior.core import Core, Stair, place_core
from vkcity.world.interior.floors import FloorPlan, plan_floor
from vkcity.world.interior.layout import Programme, lay_out
from vkcity.world.interior.rects import DECIMALS, grown
from vkcity.world.interior.shell import Edge, Entrance, Frame, Shell
from vkcity.world.interior.spines import Needs, Spine, lay_spine
from vkcity.world.materials import SHOP_WINDOW, WINDOWS, Material

FINISH = 0.02  # Floors lie this far above their level, clear of the ground outside.
SLAB = 0.3  # From a ceiling to the next floor's level, where the windows allow.
LOWEST_FLOOR = 2.3
DOOR_HEIGHT = 2.1
BASEMENT = -1
BASEMENT_FLOORS, BASEMENT_AREA = 5, 500.0  # A building this large in both ways has a basement.
LIFT_FLOORS, FLOORS_A_LIFT, MOST_LIFTS = 5, 7, 4
ONE_FLAT_AREA = 150.0
OPEN_PLAN_EVERY = 3  # One floor in so many, on average.
CORRIDOR_WIDTHS = {Use.OFFICES: 1.9, Use.FLATS: 1.6, Use.HOUSE: 1.25, Use.STORAGE: 1.6}
HOUSE_DOOR, PUBLIC_DOOR, WIDEST_DOOR_SHARE = 1.0, 1.8, 0.8
SAMPLE = 96


@dataclass(frozen=True, eq=False)
class BuildingPlan:
    """`floors` is empty for a solid building. Floor -1 is the basement."""

    id: int
    use: Use
    frame: Frame
    base: float
    floor_height: float
    floors: dict[int, FloorPlan]  # Lowest first, with none left out.
    shapes: list[int]  # Those of `Buildings.shapes` that have rooms. Any others are solid.

    @property
    def room_count(self) -> int:
        return sum(len(floor.rooms) for floor in self.floors.values())

    def level(self, floor: int) -> float:
        """The world's y of what one walks on."""
        return self.base + floor * self.floor_height + FINISH

    def floor_seed(self, floor: int) -> int:
        return int(derive(self.id, "floor", floor))

    def locate(self, point: ArrayLike) -> tuple[int, int] | None:
        """The floor and the room that hold a point of the world."""
        x, y, z = np.asarray(point, np.float64).tolist()
        floor = math.floor((y - self.base) / self.floor_height)
        if floor not in self.floors:
            return None
        inside = shapely.intersects_xy(self.floors[floor].polygons, *self.frame.to_local((x, z)))
        return (floor, int(inside.argmax())) if inside.any() else None


def plan_building(buildings: Buildings, index: int) -> BuildingPlan:
    """A function of the building's record and shapes alone."""
    record = buildings.records[index]
    use, height = Use(record["use"]), float(record["floor_height"])
    shapes = _stack(buildings, index) if height >= LOWEST_FLOOR and record["facade"] in WINDOWS else []
    frame = _frame(buildings, shapes[0]) if shapes else Frame((0.0, 0.0), (1.0, 0.0))
    plan = BuildingPlan(int(record["id"]), use, frame, float(record["base"]), height, {}, [])
    if shapes:
        _Planner(buildings, record, shapes, plan).fill()
    return plan


def estimate_rooms(buildings: Buildings, seed: int = 0) -> int:
    """About how many rooms there are: exact for up to SAMPLE buildings.

    Buildings are sampled in proportion to their floor area, since a few towers hold much of the whole.
    """
    if len(buildings) <= SAMPLE:
        return sum(plan_building(buildings, index).room_count for index in range(len(buildings)))
    space = np.bincount(
        buildings.shapes["building"], buildings.outlines.areas * buildings.shapes["floors"], len(buildings)
    )
    order = np.argsort(space, kind="stable")
    total = float(space.sum())
    if not total:
        return 0
    marks = (np.arange(SAMPLE) + (derive(seed, "sample", np.arange(SAMPLE)) + 0.5) / 2.0**32) / SAMPLE * total
    chosen = order[np.searchsorted(np.cumsum(space[order]), marks)]
    return round(
        total * np.mean([plan_building(buildings, index).room_count / space[index] for index in chosen])
    )


def _stack(buildings: Buildings, index: int) -> list[int]:
    """The shape with the entrance, and the shapes with floors that begin where it ends, and so on up."""
    edge = int(buildings.records["entrance_edge"][index])
    if edge < 0 or not buildings.bays[edge]:
        return []
    stack = [int(buildings.outlines.owner[edge])]
    shapes = buildings.shapes
    for shape in range(stack[0] + 1, len(shapes)):
        building, first, floors = shapes[shape].item()[:3]
        if building != index:
            break
        if floors and first == shapes["first_floor"][stack[-1]] + shapes["floors"][stack[-1]]:
            stack.append(shape)
    return stack if shapes["floors"][stack[0]] else []


def _frame(buildings: Buildings, shape: int) -> Frame:
    """At the ground shape's first corner, along the wall that most of the other walls are square to."""
    edges = slice(*buildings.outlines.point_starts[shape : shape + 2])
    lengths = buildings.outlines.lengths[edges]
    ways = buildings.outlines.edges[edges] / np.maximum(lengths, 1e-9)[:, None]
    squareness = (2 * (ways @ ways.T) ** 2 - 1) ** 64
    # Of walls that are nearly square to one another, the longest.
    best = int(np.argmax((squareness @ lengths) * (lengths > 0) + lengths * 0.25))
    return Frame(tuple(buildings.outlines.points[edges.start].tolist()), tuple(ways[best].tolist()))


class _Planner:
    def __init__(self, buildings: Buildings, record: np.void, shapes: list[int], plan: BuildingPlan) -> None:
        self.buildings, self.plan, self.shapes = buildings, plan, shapes
        self.shops = bool(record["shops"])
        self.window = WINDOWS[Material(record["facade"])]
        edge = int(record["entrance_edge"])
        bay = buildings.outlines.lengths[edge] / buildings.bays[edge]
        width = min(HOUSE_DOOR if plan.use is Use.HOUSE else PUBLIC_DOOR, WIDEST_DOOR_SHARE * float(bay))
        ground = max(self.window.width, SHOP_WINDOW.width * self.shops, (width + 0.1) / bay)
        self.shells = [
            self._shell(shape, self.window.width if n else float(ground)) for n, shape in enumerate(shapes)
        ]
        front = next(found for found in self.shells[0].edges if found.number == edge)
        self.entrance = Entrance(front, int(record["entrance_bay"]), width)
        self.small = self.shells[0].polygon.area < ONE_FLAT_AREA
        self.corridor = CORRIDOR_WIDTHS[Use.HOUSE if self.small else plan.use]
        self.counts: list[int] = buildings.shapes["floors"][shapes].tolist()
        self.height = plan.floor_height - FINISH - min(SLAB, plan.floor_height * (1 - self.window.head) / 2)

    def fill(self) -> None:
        core, spines = self._place_core()
        if not core:
            self.counts = [1]
        self.plan.shapes.extend(self.shapes[: len(spines)])
        ground = self.shells[0]
        if (
            core
            and sum(self.counts) >= BASEMENT_FLOORS
            and ground.polygon.area >= BASEMENT_AREA
            and self.plan.base <= KERB_HEIGHT
        ):
            self.plan.floors[BASEMENT] = self._floor(
                ground.blank(), spines[0], core, Programme.BASEMENT, None
            )
        draws = (
            derive(self.plan.id, "programme", np.arange(sum(self.counts))).tolist()
            if self.plan.use is Use.OFFICES
            else defaultdict(int)
        )
        first = 0
        for shell, spine, count in zip(self.shells, spines, self.counts, strict=False):
            made: dict[tuple[Programme, bool], FloorPlan] = {}
            for floor in range(first, first + count):
                variant = self._programme(floor, draws[floor]), floor == 0
                if variant not in made:
                    made[variant] = self._floor(
                        shell, spine, core, variant[0], None if floor else self.entrance
                    )
                self.plan.floors[floor] = made[variant]
            first += count

    def _shell(self, shape: int, glazing: float) -> Shell:
        outlines = self.buildings.outlines
        starts = outlines.ring_starts[
            outlines.polygon_starts[shape] : outlines.polygon_starts[shape + 1] + 1
        ].tolist()
        rings = []
        for first, last in pairwise(starts):
            points = self.plan.frame.to_local(outlines.points[first:last]).round(DECIMALS).tolist()
            sides = zip(
                points, points[1:] + points[:1], self.buildings.bays[first:last].tolist(), strict=True
            )
            rings.append(
                [
                    Edge(a[0], a[1], b[0], b[1], math.dist(a, b), bays, n)
                    for n, (a, b, bays) in enumerate(sides, first)
                    if a != b
                ]
            )
        return Shell(rings, glazing)

    def _spines(self, shell: Shell, needs: Needs) -> list[Spine]:
        return [
            lay_spine(shell, wing, needs._replace(stair=0.0) if n else needs)
            for n, wing in enumerate(shell.wings)
        ]

    def _place_core(self) -> tuple[Core | None, list[list[Spine]]]:
        """The core of the highest shape that has room for one, and the spines of the shapes up to that."""
        needs = Needs(self.corridor, entrance=self.entrance.centre)
        stair = Stair.rising(self.plan.floor_height, steep=self.small or self.plan.use is Use.HOUSE)
        for top in reversed(range(len(self.shells))):
            shell, floors = self.shells[top], sum(self.counts[: top + 1])
            if floors < 2 or not shell.wings:
                continue
            lifts = min(math.ceil(floors / FLOORS_A_LIFT), MOST_LIFTS) if floors >= LIFT_FLOORS else 0
            spines = self._spines(shell, needs._replace(stair=stair.reach))
            core = place_core(shell, spines[0], stair, lifts, self.entrance.centre)
            if core and _stands_in(core, self.shells[:top]):
                below = needs._replace(stair_band=core.band)
                return core, [*(self._spines(lower, below) for lower in self.shells[:top]), spines]
        return None, [self._spines(self.shells[0], needs)]

    def _programme(self, floor: int, draw: int) -> Programme:
        if self.shops and floor == 0:
            return Programme.SHOPS
        match self.plan.use:
            case Use.OFFICES:
                return Programme.OPEN_PLAN if floor and draw % OPEN_PLAN_EVERY == 0 else Programme.CELLULAR
            case Use.FLATS:
                return Programme.ONE_FLAT if self.small else Programme.FLATS
            case Use.HOUSE if self.counts == [1]:
                return Programme.ONE_FLAT
            case Use.HOUSE:
                return Programme.UPSTAIRS if floor else Programme.DOWNSTAIRS
        return Programme.WAREHOUSE

    def _floor(
        self,
        shell: Shell,
        spines: Sequence[Spine],
        core: Core | None,
        programme: Programme,
        entrance: Entrance | None,
    ) -> FloorPlan:
        door = entrance.centre if entrance else None
        spaces = lay_out(shell, spines, core, programme, door, self.corridor) if spines else []
        return plan_floor(shell, spaces, programme, core, entrance, self.height)


def _stands_in(core: Core, shells: Sequence[Shell]) -> bool:
    rects = [grown(rect, -1e-5) for rect in (core.hall, core.front, *core.lifts)]
    return all(shell.covers(rect) for shell in shells for rect in rects)
