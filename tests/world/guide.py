"""Steers a walker through a building. It finds the way, and the walker must do the walking."""

import heapq
import math

import numpy as np

from vkcity.world.walking import EYE_HEIGHT, Walker

CELL, SPEED, ARRIVED = 0.12, 2.0, 0.1
MOVES = [(x, z) for x in (-1, 0, 1) for z in (-1, 0, 1) if x or z]


class Guide:
    """Places are (x, z) in the building's frame."""

    def __init__(self, world, building, frame_seconds=0.05):
        self.world, self.plan, self.seconds = world, world.interiors.plan(building), frame_seconds
        entrance = self.plan.entrance
        self.inward = np.array([-entrance.along[1], entrance.along[0]])
        self.walker = Walker(world, self.point(entrance.centre - self.inward * 1.2, 0, EYE_HEIGHT))

    def point(self, place, floor, height):
        x, z = self.plan.frame.to_world(place)
        return np.array([x, self.plan.level(floor) + height, z])

    @property
    def place(self):
        return self.plan.frame.to_local(self.walker.feet[::2])

    @property
    def whereabouts(self):
        """The floor and the room."""
        return self.plan.locate(self.walker.feet + np.array([0, 0.1, 0]))

    def push(self, place, within=ARRIVED):
        """Head straight there. Returns whether it arrived."""
        goal = self.plan.frame.to_world(place)
        for _ in range(int(2 * math.dist(goal, self.walker.feet[::2]) / SPEED / self.seconds) + 8):
            way = goal - self.walker.feet[::2]
            if (gap := math.hypot(*way)) < within:
                return True
            self.walker.move(way / gap * SPEED, min(self.seconds, gap / SPEED))
        return False

    def open(self, place):
        way = self.point(place, self.whereabouts[0] if self.whereabouts else 0, 1.3) - self.walker.eye
        if (handle := self.walker.handle(way)) and handle.name == "door" and not handle.is_open:
            assert self.walker.use(way).is_open

    def enter(self):
        entrance = self.plan.entrance
        self.open(entrance.centre + np.multiply(entrance.along, 0.1))
        assert self.push(entrance.centre + self.inward * 0.6), "Stuck in the street door"

    def go_to_room(self, room):
        floor, here = self.whereabouts
        parents = {door.inner: door for door in self.plan.floors[floor].doors}
        down, up = self._lineage(parents, room), self._lineage(parents, here)
        passages = [(door, door.outer) for door in up if door not in down]
        passages += [(door, door.inner) for door in reversed(down) if door not in up]
        for door, into in passages:
            across = np.eye(2)[1 - door.wall.axis] * door.way_into(into)
            self.go(door.centre - across * 0.55)
            self.open(door.centre)
            self.go(door.centre + across * 0.55)
        assert self.whereabouts == (floor, room)

    def take_stair(self, floors):
        """One floor up, or one down."""
        floor = self.whereabouts[0]
        layout = self.plan.floors[floor]
        well, stair = layout.well, layout.well.stair
        low, high = well.rect[1 - well.axis], well.rect[3 - well.axis]
        sides = [low + (high - low) * share for share in (0.25, 0.75)][::floors]
        ends = well.mouth - well.way * 0.45, well.mouth + well.way * (stair.length - stair.landing / 2)
        corners = [(ends[end], sides[side]) for end, side in ((0, 0), (1, 0), (1, 1), (0, 1))]
        first, *rest = (corner[:: 1 - 2 * well.axis] for corner in corners)
        self.go_to_room(layout.stair_room)
        self.go(first)
        for corner in rest:
            assert self.push(corner, 0.25), f"Stuck on the stair at {self.walker.feet}"
        assert self.whereabouts == (floor + floors, self.plan.floors[floor + floors].stair_room)

    def go(self, place):
        """Round whatever is in the way on this floor."""
        for waypoint in self._route(np.asarray(place), self.whereabouts[0])[1:]:
            assert self.push(waypoint, 0.15), f"Stuck at {self.walker.feet}"

    def _route(self, goal, floor):
        start = self.place
        queue, came = [(0, (0, 0))], {(0, 0): None}
        while queue:
            gap, cell = heapq.heappop(queue)
            if any(cell) and gap < 2 * CELL:
                route = []
                while cell:
                    route.append(start + np.multiply(cell, CELL))
                    cell = came[cell]
                return route[::-1]
            for step in MOVES:
                if (beside := (cell[0] + step[0], cell[1] + step[1])) not in came:
                    came[beside], place = cell, start + np.multiply(beside, CELL)
                    if self._is_free(place, floor):
                        heapq.heappush(queue, (math.dist(place, goal), beside))
        raise AssertionError(f"No way from {start} to {goal} on floor {floor}")

    def _is_free(self, place, floor):
        below = self.world.raycast(self.point(place, floor, 1.6), (0, -1, 0))
        if not below or abs(below.distance - 1.6) > 0.1:
            return False
        spots = (self.point(place, floor, height) for height in (0.5, 0.9, 1.5))
        return not any(self.world.overlap(spot, 0.23, glass=True) for spot in spots)

    @staticmethod
    def _lineage(parents, room):
        doors = []
        while room in parents:
            doors.append(parents[room])
            room = parents[room].outer
        return doors
