"""Plans a building: reads its shapes, places its core, and decides what each floor is for."""

import math
from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from itertools import pairwise

import numpy as np

from vkcity.model.materials import HIGH_SILL, SHOP_WINDOW, WINDOWS
from vkcity.util.hashing import derive
from vkcity.util.stepwise import Steps, Task
from vkcity.world.buildings.entrances import LEAST_DOOR
from vkcity.world.buildings.records import Buildings, Use, window_of
from vkcity.world.buildings.rooms import LARGEST_FLOOR
from vkcity.world.buildings.storeys import LOWEST_FLOOR
from vkcity.world.interiors.assembly import FloorSpec, plan_floor
from vkcity.world.interiors.core import Core, Stair, place_core
from vkcity.world.interiors.floors import FloorPlan
from vkcity.world.interiors.halls import divided_wings
from vkcity.world.interiors.layout import Programme, lay_out
from vkcity.world.interiors.plan import BASEMENT, FINISH, BuildingPlan, Floors
from vkcity.world.interiors.rects import DECIMALS, grown
from vkcity.world.interiors.shell import BuildingFrame, Edge, Entrance, Shell
from vkcity.world.interiors.spines import Spine, SpineNeeds, lay_spine

SLAB = 0.3  # From a ceiling to the next floor's level, where the windows allow.
LOWEST_ROOM = 2.2
BASEMENT_FLOORS, BASEMENT_AREA = 5, 500.0  # A building this large in both ways has a basement.
LIFT_FLOORS, FLOORS_A_LIFT, MOST_LIFTS = 5, 7, 4
WALK_UP_FLOORS = 7  # With one flat a floor, fewer than this get no lift.
ONE_FLAT_AREA = 150.0
OPEN_PLAN_EVERY = 3  # One office floor in so many, on average.
CORRIDOR_WIDTHS = {Use.OFFICES: 1.9, Use.FLATS: 1.6, Use.HOUSE: 1.3, Use.STORAGE: 1.6}

MOST_WALLS, MOST_BAYS = 4_000, 8_000  # Round one floor. A shape with more is solid.
COMPARED = 256  # Only so many walls, the longest, are tried as a building's axis.
TIE_BREAK = 3e-9  # Two corners of one wall round alike even if they lie just between two micrometres.


def plan_building(buildings: Buildings, index: int) -> BuildingPlan:
    """The plan of one building, which depends only on its record and its shapes."""
    record = buildings.records[index]
    fixed = int(record["id"]), Use(record["use"])
    heights = float(record["base"]), float(record["floor_height"])
    shapes = _stack(buildings, index) if heights[1] >= LOWEST_FLOOR and record["facade"] in WINDOWS else []
    planner = _Planner(buildings, record, shapes) if shapes else None
    if not planner or not planner.shells[0].has_room_for(planner.entrance):
        frame = BuildingFrame((0.0, 0.0), (1.0, 0.0))
        return BuildingPlan(*fixed, frame, *heights, 0.0, Floors({}), [], None)
    floors, opened = Floors(planner.tasks()), shapes[: len(planner.shells)]
    frame, door, bounds = planner.frame, planner.entrance, planner.shells[0].bounds
    elevation = float(record["elevation"])
    return BuildingPlan(*fixed, frame, *heights, planner.height, floors, opened, door, bounds, elevation)


def _stack(buildings: Buildings, index: int) -> list[int]:
    """The shape with the entrance, the shape with floors that begins where it ends, and so on up."""
    edge = int(buildings.records["entrance_edge"][index])
    if edge < 0 or not buildings.bays[edge]:
        return []
    stack: list[int] = []
    next_floor = 0
    for shape in range(int(buildings.outlines.owner[edge]), len(buildings.shapes)):
        building, first, floors = buildings.shapes[shape].item()[:3]
        if building != index:
            break
        if floors and first == next_floor:
            bays = buildings.bays[slice(*buildings.outlines.point_starts[shape : shape + 2])]
            if len(bays) > MOST_WALLS or bays.sum() > MOST_BAYS:
                break
            stack.append(shape)
            next_floor += floors
    return stack


def _frame(buildings: Buildings, shape: int, entrance: int) -> BuildingFrame:
    """A frame at the ground shape's first corner, along the wall that most others are square to.

    In a vast shape it runs along the entrance's wall, where the rooms are.
    """
    edges = slice(*buildings.outlines.point_starts[shape : shape + 2])
    lengths = buildings.outlines.lengths[edges]
    ways = buildings.outlines.edges[edges] / np.maximum(lengths, 1e-9)[:, None]
    tried = np.sort(np.argsort(-lengths)[:COMPARED])
    squareness = (2 * (ways[tried] @ ways.T) ** 2 - 1) ** 64
    # Of walls that are nearly square to one another, the longest.
    best = tried[np.argmax((squareness @ lengths) * (lengths[tried] > 0) + lengths[tried] / 4)]
    if buildings.outlines.areas[shape] > LARGEST_FLOOR:
        best = entrance - edges.start
    return BuildingFrame(tuple(buildings.outlines.points[edges.start].tolist()), tuple(ways[best].tolist()))


def _read_shell(buildings: Buildings, shape: int, frame: BuildingFrame, glazing: float) -> Shell:
    outlines, rings = buildings.outlines, []
    first_ring, end_ring = outlines.polygon_starts[shape : shape + 2]
    for first, end in pairwise(outlines.ring_starts[first_ring : end_ring + 1].tolist()):
        points = (frame.to_local(outlines.points[first:end]) + TIE_BREAK).round(DECIMALS).tolist()
        sides = zip(points, points[1:] + points[:1], buildings.bays[first:end].tolist(), strict=True)
        edges = [
            Edge._make((*a, *b, math.dist(a, b), bays, n)) for n, (a, b, bays) in enumerate(sides, first)
        ]
        rings.append([edge for edge in edges if edge.length])
    return Shell(rings, glazing)


class _Planner:
    """All that a building's floors have in common."""

    def __init__(self, buildings: Buildings, record: np.void, shapes: list[int]) -> None:
        self.id, self.use, self.shops = int(record["id"]), Use(record["use"]), bool(record["shops"])
        edge = int(record["entrance_edge"])
        self.frame = _frame(buildings, shapes[0], edge)
        window, rise = window_of(record), float(record["floor_height"])
        self.height = max(rise - FINISH - min(SLAB, rise * (1 - window.head) / 2), LOWEST_ROOM)

        bay = float(buildings.outlines.lengths[edge] / buildings.bays[edge])
        # The street door takes the place of its bay's window, as the one on the facade does.
        replaced = SHOP_WINDOW if self.shops else window
        share, head = (replaced.width, replaced.head) if replaced.sill < HIGH_SILL else (0, 0)
        door = max(share * bay, LEAST_DOOR[0]), max(head * rise, LEAST_DOOR[1])
        ground = max(window.width, replaced.width, door[0] / bay)
        shells = [
            _read_shell(buildings, shape, self.frame, window.width if n else ground)
            for n, shape in enumerate(shapes)
        ]
        front = next(found for found in shells[0].edges if found.number == edge)
        self.entrance = Entrance(front, int(record["entrance_bay"]), *door)

        self.small = shells[0].area < ONE_FLAT_AREA
        self.needs = SpineNeeds(
            CORRIDOR_WIDTHS[Use.HOUSE if self.small else self.use], entrance=self.entrance.centre
        )
        counts: list[int] = buildings.shapes["floors"][shapes].tolist()
        self.spines: dict[int, list[Spine]] = {}
        top, self.core = self._place_core(
            shells, counts, Stair.rising(rise, self.small or self.use is Use.HOUSE)
        )
        self.shells, self.counts = shells[: top + 1], counts[: top + 1] if self.core else [1]

    def tasks(self) -> dict[int, Task[FloorPlan]]:
        """For each floor, the task that makes its plan. Floors that are alike share one."""
        total = sum(self.counts)
        open_plan = np.zeros(total, bool)
        if self.use is Use.OFFICES:
            open_plan[1:] = derive(self.id, "programme", np.arange(1, total)) % OPEN_PLAN_EVERY == 0
        alike: dict[tuple[int, Programme, bool], list[int]] = defaultdict(list)
        if total >= BASEMENT_FLOORS and self.shells[0].area >= BASEMENT_AREA:
            alike[0, Programme.BASEMENT, False] = [BASEMENT]
        for floor, tier in enumerate(np.repeat(np.arange(len(self.counts)), self.counts).tolist()):
            alike[tier, self._programme(floor, open_plan[floor]), floor == 0].append(floor)
        tasks = {}
        for (tier, programme, entered), floors in alike.items():
            spec = FloorSpec(
                tuple(floors), programme, self.core, self.entrance if entered else None, self.height
            )
            tasks.update(dict.fromkeys(floors, Task(partial(self._floor, tier, spec))))
        return dict(sorted(tasks.items()))

    def _place_core(
        self, shells: Sequence[Shell], counts: Sequence[int], stair: Stair
    ) -> tuple[int, Core | None]:
        """The highest shape that has room for a core, and that core."""
        for top in reversed(range(len(shells))):
            shell, floors = shells[top], sum(counts[: top + 1])
            if floors < 2 or not (wings := divided_wings(shell, self.entrance.centre)):
                continue
            lifts = min(math.ceil(floors / FLOORS_A_LIFT), MOST_LIFTS)
            lifts *= floors >= (WALK_UP_FLOORS if self.small else LIFT_FLOORS)
            chief = lay_spine(shell, wings[0], self.needs._replace(stair=stair.reach))
            core = place_core(shell, chief, stair, lifts, self.entrance.centre)
            if core and _stands_in(core, shells[:top]):
                self.spines[top] = [chief, *(lay_spine(shell, wing, self.needs) for wing in wings[1:])]
                return top, core
        return 0, None

    def _programme(self, floor: int, open_plan: bool) -> Programme:
        if self.shops and floor == 0:
            return Programme.SHOPS
        match self.use:
            case Use.OFFICES:
                return Programme.OPEN_PLAN if open_plan else Programme.CELLULAR
            case Use.FLATS:
                return Programme.ONE_FLAT if self.small else Programme.FLATS
            case Use.HOUSE if self.counts == [1]:
                return Programme.ONE_FLAT
            case Use.HOUSE:
                return Programme.UPSTAIRS if floor else Programme.DOWNSTAIRS
        return Programme.WAREHOUSE

    def _floor(self, tier: int, spec: FloorSpec) -> Steps[FloorPlan]:
        shell = self.shells[tier]
        if tier not in self.spines:
            needs = self.needs._replace(stair_band=self.core.band if self.core else None)
            self.spines[tier] = [
                lay_spine(shell, wing, needs) for wing in divided_wings(shell, self.entrance.centre)
            ]
        if spec.programme is Programme.BASEMENT:
            shell = shell.blank()
        spines, door = self.spines[tier], spec.entrance.centre if spec.entrance else None
        spaces = []
        if shell.wings:
            spaces = lay_out(shell, spines, self.core, spec.programme, door, self.needs.corridor)
        yield
        return (yield from plan_floor(shell, spaces, spec))


def _stands_in(core: Core, shells: Sequence[Shell]) -> bool:
    rects = [grown(rect, -1e-5) for rect in (core.hall, core.front, *core.lifts)]
    return all(shell.covers(rect) for shell in shells for rect in rects)
