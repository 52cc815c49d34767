"""Placing the traffic: its cost against the number of agents, and its share of the city's frame."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from contextlib import ExitStack, closing
from dataclasses import replace
from statistics import median

from tools.bench.report import Row
from vkcity import Camera, Renderer, load_scene
from vkcity.gpu.device import open_device
from vkcity.gpu.graph import FrameGraph
from vkcity.render.context import FrameContext, PipelineConfig
from vkcity.render.feature import Features, FrameSetup
from vkcity.render.features.agents.feature import Agents
from vkcity.render.gpu_scene import GpuScene
from vkcity.render.programs import load_shaders
from vkcity.world.sun.path import SunPath
from vkcity.world.world import World

AGENTS = (25_000, 50_000, 100_000, 200_000)
CAR_SHARE, AGENTS_A_BUILDING = 0.25, 2.7  # As in `city`.
PASS = "place agents"
FRAMES = 10  # In a round.
STEP = 0.1  # Seconds between frames.
MOST_GROWTH = 1.25  # Of the cost of one agent, from the fewest to the most.
MOST_SHARE = 10  # Per cent.


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument("--agents", nargs="+", type=int, default=AGENTS, metavar="N")


def times(rounds: int) -> list[float]:
    return [number * STEP for number in range(FRAMES * rounds)]


def placing_ms(agents: int, rounds: int) -> float:
    """Placing alone, in a city that has this many."""
    cars = round(CAR_SHARE * agents)
    keys = {"traffic.cars": cars, "traffic.people": agents - cars, "traffic.radius": 20_000}
    world = World(load_scene("city", keys | {"city.buildings": round(agents / AGENTS_A_BUILDING)}))
    device, camera, costs = open_device(), Camera((0, 3, 0), (0, 3, -1)), []
    context = FrameContext(
        PipelineConfig(world.scene.render, (16, 9), load_shaders()), camera, 0.0, SunPath().at(0)
    )
    with ExitStack() as cleanup:
        scene = cleanup.enter_context(closing(GpuScene(device)))
        feature = Features([Agents], world, scene, cleanup).load()[Agents]
        graph = cleanup.enter_context(FrameGraph(device, context.config.shaders))
        feature.add_passes(FrameSetup(graph, context))
        feature.stream(replace(context, frozen=camera))  # All round. At night, cars show at any distance.
        for time in times(rounds):
            feature.update(replace(context, time=time))
            run = graph.run(timed=True)
            run.wait()
            costs.append(sum(run.passes.values()))
    return median(costs)


def measure(options: Namespace) -> Iterator[Row]:
    each = []
    for agents in options.agents:
        cost = placing_ms(agents, options.rounds)
        each.append(cost / agents)
        yield Row(f"placing {agents:,} agents", cost, "ms", detail=f"{each[-1] * 1e6:.0f} ns each")
    yield Row("growth in the cost of one agent", each[-1] / each[0], "x", at_most=MOST_GROWTH)
    with Renderer(load_scene("city", {"render.quality": "low"}), timers=True) as renderer:
        for view in ("street", "aerial"):
            frames = [renderer.render(renderer.view(view), time).passes for time in times(options.rounds)]
            share = median(passes[PASS] / sum(passes.values()) for passes in frames)
            yield Row(f"placing's share of the {view} frame, low", 100 * share, "%", at_most=MOST_SHARE)
