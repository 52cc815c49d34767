from types import SimpleNamespace

import pytest

from tests.render.interiors.samples import SIZE, arrays, at_door, differing, scene
from vkcity import Camera, Error, Renderer
from vkcity.render import prefetcher
from vkcity.render.context import FrameContext
from vkcity.render.prefetcher import LOOK_AHEAD, SPACING, Prefetcher
from vkcity.world.sun.path import SunPath


def steps_along(xs, is_over=lambda: False):
    """The x of each place that is prefetched, once for each of its two steps."""
    steps = []

    def forecast(interiors, eye, time_of_day):
        for _ in range(2):
            steps.append(eye[0])
            yield

    world = SimpleNamespace(interiors=object())
    own = Prefetcher(world, [SimpleNamespace(forecast=None), SimpleNamespace(forecast=forecast)])
    for x in xs:
        own.follow(FrameContext(None, Camera((x, 2, 0), (x, 2, -1)), 0, SunPath().at(12)))
        own.work(is_over)
    return steps


def test_a_steady_eye_is_prefetched_every_few_metres_nearest_first():
    assert steps_along(range(5))[::2] == list(range(1 + int(SPACING), 5 + int(LOOK_AHEAD), int(SPACING)))


@pytest.mark.parametrize("xs", [[0, 0, 0, 0], [0, 50, 100, 150]])
def test_an_eye_that_stands_or_jumps_is_not(xs):
    assert not steps_along(xs)


def test_nor_is_one_that_wavers():
    assert steps_along([0, 1, 0, 1, 0]) == steps_along([0, 1])


def test_work_stops_with_the_gpu_and_goes_on_in_the_next_frame():
    answers = iter([False, True] * 2)
    assert steps_along(range(3), lambda: next(answers)) == [1 + SPACING] * 2


def test_a_worker_that_fails_fails_no_frame():
    def receive(_distance):
        raise Error("It stopped.")

    own, closed = Prefetcher(SimpleNamespace(interiors=object()), []), []
    own.worker = SimpleNamespace(receive=receive, close=lambda: closed.append(True))
    own.follow(FrameContext(None, Camera((0, 2, 0), (0, 2, -1)), 0, SunPath().at(12)))
    assert closed and not own.worker


def test_floors_from_the_worker_give_the_same_frames_and_leave_the_frame_nothing_to_make(monkeypatch):
    monkeypatch.setattr(prefetcher, "MOST_STEPS", -1)
    settings = scene(**{"traffic.people": 40, "traffic.cars": 0, "render.shading": "full"})
    with Renderer(settings, SIZE) as ahead, Renderer(settings, SIZE) as plain:
        plan = plain.world.interiors.plan(plain.world.landmark)
        for renderer in (ahead, plain):
            renderer.world.interiors.opened.clear()  # The tour's doors, whose floors count as edited.
        path = [at_door(plan, out) for out in range(30, -4, -2)]
        for camera in path[:2]:
            ahead.submit(camera, budget=10)
        # Until it has started, frames do not wait for it.
        ahead._runner.prefetcher.worker._pending[0][1].result()
        for camera in path[2:7]:
            ahead.submit(camera, budget=float("inf"))
        monkeypatch.setattr("vkcity.world.interiors.furnished.furnish_in_steps", None)
        monkeypatch.setattr("vkcity.sim.indoors.building_life.Crowd", None)
        found = {n: arrays(ahead.submit(path[n], n, float("inf"))) for n in range(7, len(path))}
        monkeypatch.undo()
        for n in (11, 14, 16):
            assert differing(found[n], arrays(plain.render(path[n], n))) == [0] * 4
