import json

import pytest


@pytest.fixture
def compare(vkcity, tmp_path):
    def compare(options, frame, passes, device="same"):
        before = {"device": "same", "frame_ms": {"mean": 20}, "passes": {"shade": 10, "[cull]": 0.5}}
        after = {"device": device, "frame_ms": {"mean": frame}, "passes": passes}
        (tmp_path / "a.json").write_text(json.dumps(before))
        (tmp_path / "b.json").write_text(json.dumps(after))
        return vkcity(f"compare a.json b.json {options}")

    return compare


def test_every_pass_of_either_capture_has_a_row(compare):
    code, out, err = compare("", 30, {"shade": 15, "bloom": 2}, device="other")
    assert code == 0
    assert [line.split() for line in out.splitlines()[1:]] == [
        ["frame", "20.00", "30.00", "+50.0%"],
        ["shade", "10.00", "15.00", "+50.0%"],
        ["[cull]", "0.50", "0.00", "-100.0%"],
        ["bloom", "0.00", "2.00", "new"],
    ]
    assert "differ in device" in err


@pytest.mark.parametrize(
    ("frame", "passes", "code"),
    [
        (22, {"shade": 11}, 0),
        (22.1, {"shade": 10}, 1),
        (20, {"shade": 12}, 1),
        (20, {"shade": 10, "[cull]": 1}, 0),
        (20, {"renamed": 10}, 0),
        (10, {"shade": 5}, 0),
    ],
)
def test_fail_over_watches_the_frame_and_its_large_passes(compare, frame, passes, code):
    assert compare("--fail-over 10", frame, passes).code == code
