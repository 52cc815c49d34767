import json

import numpy as np
import pytest

import vkcity
from tools.bench import calls
from tools.bench.__main__ import main
from tools.bench.grid_city import grid_boxes
from tools.bench.peers.chunks import chunks
from tools.bench.timing import interleave, median_ratio
from vkcity.app.cli import COMMANDS


@pytest.mark.parametrize(("budget", "code"), [(1e9, 0), (0, 1)])
def test_a_missed_target_sets_the_exit_code(capsys, monkeypatch, budget, code):
    monkeypatch.setitem(calls.BUDGETS_S, "--help", budget)
    assert main(["calls", "vkcity --help", "--json"]) == code
    verdicts = {row["name"]: row["met"] for row in json.loads(capsys.readouterr().out)}
    assert verdicts == {"vkcity --help, small": not code}


def test_every_command_and_public_function_is_timed():
    assert {line.split()[0] for lines in calls.COMMANDS.values() for line in lines if line} >= set(COMMANDS)
    methods = {
        f"World.{name}" for name, value in vars(vkcity.World).items() if callable(value) and name[0] != "_"
    }
    assert {name.split(",")[0] for name in calls.CALLS} >= methods | set(filter(str.islower, vkcity.__all__))


def test_calls_are_picked_by_name(capsys):
    assert main(["calls", "vkcity compare", "trim_s", "--input", "small", "--json"]) == 0
    rows = json.loads(capsys.readouterr().out)
    assert [row["name"] for row in rows] == ["vkcity compare, small", "trim_sprite, small"]
    assert main(["calls", "nothing"]) == 1


def test_a_slow_spell_does_not_move_a_ratio():
    slowness = iter([1, 1, 9, 9, 9, 2, 2, 2])
    times = interleave({"own": lambda: next(slowness), "peer": lambda: 3 * next(slowness)}, rounds=4)
    assert median_ratio(times["peer"], times["own"]) == 3


def test_the_peers_get_every_box_closed_and_facing_outward():
    boxes = grid_boxes(1500).astype(float)
    a, b, c = np.concatenate([chunk.positions[chunk.triangles] for chunk in chunks(boxes)]).swapaxes(0, 1)
    assert np.sum(np.cross(a, b) * c) / 6 == pytest.approx(np.prod(boxes[:, 3:] - boxes[:, :3], axis=1).sum())
