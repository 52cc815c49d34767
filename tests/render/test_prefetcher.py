import pytest

from vkcity import Camera
from vkcity.render.context import FrameContext
from vkcity.render.feature import RenderFeature
from vkcity.render.prefetcher import LOOK_AHEAD, Prefetcher


class Recorder:
    def __init__(self):
        self.steps = []

    def prefetch(self, eye, context):
        for number in range(3):
            self.steps.append((eye[0], number))
            yield


def steps_along(xs, is_over=lambda: False, edits=lambda x: 0):
    recorder = Recorder()
    prefetcher = Prefetcher([RenderFeature(None, None, None), recorder])
    for x in xs:
        prefetcher.work(FrameContext(None, Camera((x, 2, 0), (x, 2, -1)), 0, 12, edits=edits(x)), is_over)
    return recorder.steps


def test_a_steady_eye_is_prefetched_every_few_metres():
    assert steps_along(range(5)) == [(x + LOOK_AHEAD, number) for x in (2, 4) for number in range(3)]


@pytest.mark.parametrize("xs", [[0, 0, 0, 0], [0, 50, 100, 150], [0, 1, 0, 1]])
def test_an_eye_that_stands_jumps_or_wavers_is_not(xs):
    assert not steps_along(xs)


def test_work_stops_with_the_gpu_and_goes_on_in_the_next_frame():
    answers = iter([False, True] * 2)
    assert steps_along(range(4), lambda: next(answers)) == [(2 + LOOK_AHEAD, 0), (2 + LOOK_AHEAD, 1)]


def test_an_edit_drops_the_work_in_hand():
    answers = iter([False, True] * 2)
    steps = steps_along(range(5), lambda: next(answers), edits=lambda x: x > 2)
    assert steps == [(2 + LOOK_AHEAD, 0), (4 + LOOK_AHEAD, 0)]
