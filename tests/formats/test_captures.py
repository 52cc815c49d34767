import csv
import io
import json
from itertools import pairwise

import pytest

from vkcity import InputError
from vkcity.formats.captures import Capture, FrameTiming, read_capture
from vkcity.formats.plots import plot_capture

FRAMES = [
    FrameTiming(0, 10, 1, {"shadows": 4.0004, "shade": 4.9996}),
    FrameTiming(10, 30, 3, {"shade": 27}),
]
CAPTURE = Capture("0.1.0", "$a^$.toml", "a device", (64, 36), 1.5, FRAMES)


def test_the_summary_counts_a_skipped_pass_as_zero():
    summary = json.loads(CAPTURE.to_json())
    assert summary["frame_ms"] == pytest.approx({"mean": 20, "p50": 20, "p95": 29, "p99": 29.8, "max": 30})
    assert (summary["fps"], summary["low_1_percent_fps"]) == pytest.approx((50, 1000 / 29.8))
    assert summary["passes"] == pytest.approx({"shadows": 2.0002, "shade": 15.9998})


def test_the_rows_add_their_passes_up():
    heading, *rows = csv.reader(io.StringIO(CAPTURE.to_csv().decode()))
    assert heading == ["frame", "frame_ms", "cpu_ms", "gpu_ms", "shadows", "shade"]
    assert [list(map(float, row)) for row in rows] == [[0, 10, 1, 9, 4.0004, 4.9996], [1, 30, 3, 27, 0, 27]]


def test_the_trace_has_the_passes_in_order_on_their_own_track():
    events = json.loads(CAPTURE.to_trace())["traceEvents"]
    tracks = {event["args"]["name"]: event["tid"] for event in events if event["name"] == "thread_name"}
    gpu = [event for event in events if event["ph"] == "X" and event["tid"] == tracks["GPU"]]
    assert tracks["CPU"] != tracks["GPU"]
    assert [(e["name"], e["dur"]) for e in gpu] == [("shadows", 4000), ("shade", 5000), ("shade", 27000)]
    assert all(a["ts"] + a["dur"] <= b["ts"] for a, b in pairwise(gpu))


def test_the_plot_keeps_the_scenes_name_as_text():
    assert "$a^$.toml" in plot_capture(CAPTURE, ".SVG").decode()


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b'{"format_version": 2}', "newer vkcity"),
        (CAPTURE.to_trace(), "not a capture.*frame_ms"),
        (CAPTURE.to_csv(), "not a capture"),
    ],
    ids=["newer", "trace", "csv"],
)
def test_another_kind_of_file_is_refused(tmp_path, data, message):
    (tmp_path / "a.json").write_bytes(data)
    with pytest.raises(InputError, match=message):
        read_capture(tmp_path / "a.json")
