"""The public calls. Each entry makes its arguments, untimed, and gives the call that is to be timed.

They run in this order in one process, so the first to need an index or a module pays for it.
"""

from collections.abc import Callable
from functools import partial
from itertools import count

import vkcity
from tools.bench.calls.inputs import Inputs
from tools.bench.city import leg
from vkcity import Label
from vkcity.sim.indoors.life import Life
from vkcity.world.walking import Walker

DOWN, EAST = (0, -1, 0), (1, 0, 0)
Call = Callable[[], object]


def _frame_array(name: str) -> Callable[[Inputs], Call]:
    return lambda of: partial(getattr, of.renderer.render(of.street), name)


def _later(call: Callable[[float], object], step: float) -> Call:
    """Each call is given a later time, so that none is answered from a cache."""
    times = count(step, step)
    return lambda: call(next(times))


def _open_and_close(of: Inputs) -> Call:
    world = of.world
    return lambda: vkcity.Renderer(world.scene, of.size, world=world).close()


def _door(of: Inputs) -> int:
    hits = of.world.overlap(of.room.eye, 30)
    return next(hit.instance for hit in hits if hit.label == Label.DOOR)


def _button(of: Inputs) -> int:
    return Life.of(of.world).lifts(of.world.landmark)[0].button(2, inside=False)


def _turn(of: Inputs, instance: int, yaw: float) -> None:
    of.world.move(instance, yaw=yaw)


CALLS: dict[str, Callable[[Inputs], Call]] = {
    "load_scene": lambda of: partial(vkcity.load_scene, "city", of.overrides),
    "Camera.basis": lambda of: vkcity.Camera((0, 0, 0), EAST).basis,
    "World": lambda of: partial(vkcity.World, of.scene),
    "World.summary": lambda of: of.world.summary,
    "World.view": lambda of: partial(of.world.view, "room"),
    "World.sun_direction": lambda of: _later(of.world.sun_direction, 0.01),
    "World.tour": lambda of: _later(of.world.tour, 10),
    "World.from_lonlat": lambda of: partial(of.town.from_lonlat, *of.town.to_lonlat(*of.directions.T[:2])),
    "World.to_lonlat": lambda of: partial(of.town.to_lonlat, *of.directions.T[:2]),
    "World.feature": lambda of: partial(
        of.town.feature, of.town.raycast(of.town.view("room").eye, DOWN).instance
    ),
    "World.interiors.room_at": lambda of: partial(of.world.interiors.room_at, of.room.eye),
    "World.raycast": lambda of: partial(of.world.raycast, of.street.eye, DOWN),
    "World.raycast_many": lambda of: partial(of.world.raycast_many, of.street.eye, of.directions),
    "World.raycast, terrain": lambda of: partial(of.terrain.raycast, of.terrain.view().eye, DOWN),
    "World.ground_height": lambda of: partial(of.world.ground_height, *of.directions.T[::2] * 500),
    "World.overlap": lambda of: partial(of.world.overlap, of.street.eye, of.pick(2, 100)),
    "Walker": lambda of: partial(Walker, of.world, of.room.eye),
    "Walker.move": lambda of: partial(Walker(of.world, of.street.eye).move, (0, -1.5), of.pick(0.1, 60)),
    "Walker.handle": lambda of: partial(Walker(of.world, of.room.eye).handle, EAST),
    "Walker.use": lambda of: partial(Walker(of.world, of.room.eye).use, EAST),
    "Renderer": _open_and_close,
    "Renderer.view": lambda of: partial(of.renderer.view, "street"),
    "Renderer.render": lambda of: partial(of.renderer.render, of.street),
    **{
        f"Frame.{name}": _frame_array(name)
        for name in ("color", "depth", "normal", "instance", "semantic", "stats")
    },
    "Renderer.render_many": lambda of: partial(of.renderer.render_many, leg(of.street, 1, 0, 3)),
    "Renderer.agents": lambda of: partial(of.renderer.agents, "person"),
    "World.seek": lambda of: _later(of.world.seek, of.pick(1, 30)),
    "World.agent_states, cars": lambda of: _later(partial(of.world.agent_states, "car"), of.pick(1, 30)),
    "World.agent_states, people": lambda of: _later(partial(of.world.agent_states, "person"), of.pick(1, 30)),
    "World.open": lambda of: partial(of.world.open, _door(of)),
    "World.is_open": lambda of: partial(of.world.is_open, _door(of)),
    "World.close": lambda of: partial(of.world.close, _door(of)),
    "World.switch": lambda of: partial(of.world.switch, of.room.eye),
    "World.throw": lambda of: partial(of.world.throw, of.street.eye, of.pick((1, 2, 3), (5, 20, -20))),
    "World.press": lambda of: _later(partial(of.world.press, _button(of)), 100),
    "World.add": lambda of: partial(of.world.add, of.knot, of.street.target),
    "World.move": lambda of: _later(partial(_turn, of, of.world.add(of.knot, of.street.target)), 10),
    "World.remove": lambda of: lambda: of.world.remove(of.world.add(of.knot, of.street.target)),
    "World.dig": lambda of: partial(of.terrain.dig, (0, 0, 0), of.pick(2, 40)),
    "World.fill": lambda of: partial(of.terrain.fill, (0, 0, 0), of.pick(2, 40)),
    "Life.lifts": lambda of: partial(Life.of(of.world).lifts, of.world.landmark),
    "Life.states": lambda of: _later(partial(Life.of(of.world).states, of.world.landmark), of.pick(1, 600)),
    "Life.people": lambda of: _later(partial(Life.of(of.world).people, of.world.landmark), of.pick(1, 600)),
    "marching_cubes": lambda of: partial(vkcity.marching_cubes, of.volume, 300),
    "planet_mesh": lambda of: partial(vkcity.planet_mesh, of.pick(24, 900), seed=7, octaves=of.pick(4, 14)),
    "sun_hours": lambda of: partial(
        vkcity.sun_hours, of.world.scene, of.pick((0, 0, 100, 100), (-500, -500, 500, 500)), world=of.world
    ),
    "trim_sprite": lambda of: partial(vkcity.trim_sprite, of.alpha, of.pick(6, 16)),
    "trim_frames": lambda of: partial(vkcity.trim_frames, of.alpha, 8, grid=of.pick((1, 1), (8, 8))),
}
