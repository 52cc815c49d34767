"""What a rigged model adds to a frame: as every person of a city, and as animated objects."""

from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterator
from itertools import count
from pathlib import Path
from statistics import median

from tools.bench.grid_city import SIZE
from tools.bench.objects import along_streets
from tools.bench.report import Row
from tools.bench.timing import interleave, median_ratio, seconds
from vkcity import Renderer, World, load_scene

FRAMES, STEP = 4, 1 / 30  # In a round, and the seconds between them.


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument("model", type=Path, help="a person with a walk, such as Khronos' CesiumMan")
    parser.add_argument("--quality", choices=("low", "high"), default="low")


def measure(options: Namespace) -> Iterator[Row]:
    keys = {"render.quality": options.quality}
    plain, rigged = (
        load_scene("city", keys | own) for own in ({}, {"traffic.person_model": str(options.model)})
    )
    world = World(rigged)
    yield Row("reading and baking a person", seconds(lambda: world.simulation.models.of("person")), "s")
    with Renderer(plain, SIZE) as first, Renderer(rigged, SIZE, world=world) as second:
        for view in ("street", "room"):
            yield _compare(f"people, {view}", "x built-in", first, second, view, options.rounds)
    with Renderer(plain, SIZE) as still, Renderer(plain, SIZE) as animated:
        for place in (places := along_streets(still.world).tolist()):
            still.world.add(options.model, place)
            animated.world.add(options.model, place, animation=0)
        yield _compare(f"{len(places):,} objects", "x still", still, animated, "street", options.rounds)


def _compare(name: str, unit: str, base: Renderer, own: Renderer, view: str, rounds: int) -> Row:
    """From one camera, while time passes."""
    python: dict[Renderer, list[float]] = {base: [], own: []}

    def timer(renderer: Renderer) -> Callable[[], float]:
        camera, steps = renderer.view(view), count()

        def draw() -> None:
            python[renderer].append(renderer.render(camera, STEP * next(steps)).cpu_ms)

        draw()
        return lambda: 1000 * median(seconds(draw) for _ in range(FRAMES))

    times = interleave({renderer: timer(renderer) for renderer in python}, rounds)
    costs = (
        f"{median(times[each]):.1f} ms with {median(python[each]):.1f} of Python" for each in (own, base)
    )
    return Row(name, median_ratio(times[own], times[base]), unit, detail=", against ".join(costs))
