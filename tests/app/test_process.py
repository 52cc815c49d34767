import os
import signal
import subprocess
import sys
import time

import pytest

WRITER = """
import signal, sys
from pathlib import Path
from vkcity.app.process import own_process
from vkcity.formats.outputs import drafting

number = int(sys.argv[1])
signal.signal(number, getattr(signal, sys.argv[2]))
with own_process(), drafting(Path("out")) as draft:
    draft.write_text("new")
    try:
        signal.raise_signal(number)
    finally:
        signal.raise_signal(number)
        print("cleaned up")
"""


@pytest.mark.parametrize(
    ("number", "before", "code", "text"),
    [
        (signal.SIGTERM, "SIG_DFL", -signal.SIGTERM, "old"),
        (signal.SIGHUP, "SIG_DFL", -signal.SIGHUP, "old"),
        (signal.SIGHUP, "SIG_IGN", 0, "new"),
    ],
)
def test_a_signal_unwinds_once_unless_it_was_ignored(tmp_path, number, before, code, text):
    (tmp_path / "out").write_text("old")
    line = [sys.executable, "-c", WRITER, str(number.value), before]
    result = subprocess.run(line, cwd=tmp_path, capture_output=True, text=True)
    assert (result.returncode, result.stdout, result.stderr) == (code, "cleaned up\n", "")
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"out": text}


def test_a_video_that_is_terminated_leaves_nothing(tmp_path):
    line = "render city -o a.mp4 --seconds 3000 --size 64x36 --set city.buildings=5 --set render.shading=flat"
    with subprocess.Popen([sys.executable, "-m", "vkcity", *line.split()], cwd=tmp_path) as command:
        while command.poll() is None and not written(tmp_path):
            time.sleep(0.02)
        command.terminate()
    assert command.returncode == -signal.SIGTERM
    assert not list(tmp_path.iterdir())


def written(folder):
    try:
        return sum(path.stat().st_size for path in folder.iterdir())
    except FileNotFoundError:  # The empty file that tries whether the folder can be written.
        return 0


def test_a_name_outside_the_code_page_is_printed():
    script = "from vkcity.app.process import own_process\nwith own_process(): print('K\\xf6ln \\u6771')"
    out = subprocess.check_output(
        [sys.executable, "-c", script], env=os.environ | {"PYTHONIOENCODING": "cp1252"}
    )
    assert out.decode("cp1252").strip() == "K\xf6ln \\u6771"
