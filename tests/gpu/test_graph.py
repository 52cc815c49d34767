import numpy as np
import pytest

from vkcity.errors import ShaderError
from vkcity.gpu import schedule, transfer
from vkcity.gpu.barriers import Tracker
from vkcity.gpu.graph import GroupsIn
from vkcity.gpu.replay import Replay

WORD = np.dtype(np.uint32)
COUNT = 16


def doubled(graph, source, **options):
    result = graph.buffer(source.size)
    options.setdefault("groups", (1,))
    graph.compute("double", reads={"Source": source}, writes={"Result": result}, **options)
    return result


def test_a_chain_of_kernels_sees_each_frame_s_values(graph):
    numbers = np.arange(COUNT, dtype=WORD)
    result = doubled(graph, doubled(graph, graph.values(numbers)), constants={"FACTOR": 5})
    report = graph.report(result, numbers.nbytes)
    runs = []
    for frame in range(5):
        numbers[:] = np.arange(COUNT) + frame
        runs.append(graph.run())
    for frame, run in enumerate(runs):
        assert run.read(report, WORD).tolist() == [10 * (n + frame) for n in range(COUNT)]
        assert run.done()


def test_the_layer_hears_a_missing_barrier(graph, device, monkeypatch):
    monkeypatch.setattr(Tracker, "barrier", lambda *_: None)
    doubled(graph, doubled(graph, graph.values(np.arange(COUNT, dtype=WORD))))
    graph.run().wait()
    heard = device.messages.copy()
    device.messages.clear()
    assert any("READ_AFTER_WRITE" in message and "vkCmdDispatch" in message for message in heard)


def test_a_kernel_reads_what_was_drawn_through_a_sampler_that_it_only_passes_on(graph):
    picture, result = graph.image((COUNT, 3), "R32_UINT"), graph.buffer(4 * COUNT)
    graph.fullscreen("columns", reads={}, target=picture)
    graph.compute("copy_texels", reads={"picture": picture}, writes={"Result": result}, groups=(1,))
    for _ in range(2):
        assert graph.run().counts["draw_calls"] == 1
        assert transfer.download(result, WORD).tolist() == list(range(COUNT))
        with transfer.texels(picture, WORD) as texels:
            assert texels[..., 0].tolist() == [list(range(COUNT))] * 3


def test_the_gpu_can_choose_the_number_of_groups(graph):
    groups, result = np.array([2, 1, 1], WORD), graph.buffer(16 * COUNT)
    source = graph.values(np.ones(4 * COUNT, WORD))
    graph.zero(result)
    graph.compute(
        "double", reads={"Source": source}, writes={"Result": result}, groups=GroupsIn(graph.values(groups))
    )
    for count in (2, 0, 3):
        groups[0] = count
        graph.run()
        assert np.count_nonzero(transfer.download(result, WORD)) == count * COUNT


def test_a_section_runs_and_is_timed_only_while_its_condition_holds(graph):
    numbers, wanted = np.ones(COUNT, WORD), [True]
    source = graph.values(numbers)
    with graph.section("sometimes", lambda: wanted[0]):
        result = doubled(graph, source)
    doubled(graph, result)
    for value, wanted[0], expected in ((1, True, 2), (5, False, 2), (7, True, 14)):
        numbers[:] = value
        run = graph.run(timed=True)
        run.wait()
        assert ("sometimes" in run.passes) == wanted[0]
        assert transfer.download(result, WORD)[0] == expected


def test_a_write_that_a_pass_does_not_declare_is_refused(graph):
    buffer = graph.buffer(4 * COUNT)
    with pytest.raises(ShaderError, match="writes 'Result'"):
        graph.compute("double", reads={"Source": buffer, "Result": buffer}, writes={}, groups=(1,))


def test_a_recording_that_fails_loses_no_upload(graph, device):
    def interrupted(_commands):
        raise KeyboardInterrupt

    buffer = graph.buffer(4 * COUNT)
    transfer.upload(buffer, np.arange(COUNT, dtype=WORD) + 7)
    with pytest.raises(KeyboardInterrupt):
        device.queue.submit(interrupted)
    assert transfer.download(buffer, WORD).tolist() == list(range(7, 7 + COUNT))


def test_passes_that_were_recorded_once_follow_new_push_constants(graph, monkeypatch):
    made = []
    monkeypatch.setattr(schedule, "Replay", lambda *given: made.append(Replay(*given)) or made[-1])
    push, source = np.zeros(1, WORD), graph.values(np.ones(COUNT, WORD))
    added = graph.buffer(source.size)
    graph.compute("add", reads={"Source": source}, writes={"Result": added}, groups=(1,), push=push)
    result = doubled(graph, doubled(graph, added))
    for push[0] in (1, 1, 1, 2, 3, 3, 1):
        graph.run()
        assert transfer.download(result, WORD).tolist() == [4 * (1 + push[0])] * COUNT
    assert len(made) == 2
