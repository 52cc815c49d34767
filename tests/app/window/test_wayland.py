"""The window under Weston, on a socket of the test's own."""

import os
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

from tests.app.window.conftest import PATIENCE, SCENE

SMALL = SCENE.replace("200", "20") + "[interiors]\nradius = 0\n"


@contextmanager
def weston(backend, display=""):
    """Yields the variables that lead to it."""
    with tempfile.TemporaryDirectory() as folder:  # A socket's path must be short.
        variables = {"XDG_RUNTIME_DIR": folder, "WAYLAND_DISPLAY": "vkcity"}
        options = ["--socket=vkcity", "--no-config", "--use-pixman", "--idle-time=0", f"--log={folder}/log"]
        environment = os.environ | variables | {"DISPLAY": display}
        with subprocess.Popen(
            ["weston", f"--backend={backend}-backend.so", *options], env=environment
        ) as server:
            try:
                deadline = time.monotonic() + PATIENCE
                while not Path(folder, "vkcity").exists():
                    assert server.poll() is None and time.monotonic() < deadline, Path(
                        folder, "log"
                    ).read_text()
                    time.sleep(0.02)
                yield variables
            finally:
                server.terminate()


def test_a_minimised_window_rests_and_comes_back(display, open_window):
    """Weston shows on Xvfb, which gives it a keyboard."""
    with weston("x11", display) as variables:
        window = open_window(scene=SMALL, XDG_SESSION_TYPE="wayland", **variables)
        shown = window.until(lambda state: not state["hidden"])
        (window.folder / "probe" / "minimise").touch()
        hidden = window.until(lambda state: state["hidden"])
        later = window.settle(12)
        assert later["frames"] - hidden["frames"] < (later["steps"] - hidden["steps"]) / 2

        window.send("mousemove 500 300", "keydown super key Tab keyup super")
        back = window.until(lambda state: not state["hidden"] and state["frames"] > later["frames"] + 5)
        assert back["size"] == shown["size"]
        assert window.send("key f")["frozen"]
        window.quit()


def test_a_compositor_with_no_input_devices_gets_a_picture(tmp_path):
    (tmp_path / "town.toml").write_text(SMALL)
    with weston("headless") as variables:
        done = subprocess.run(
            [sys.executable, "-m", "vkcity", "town.toml", "--size", "64x36"],
            cwd=tmp_path,
            env=os.environ | variables | {"DISPLAY": ""},
            capture_output=True,
            text=True,
        )
    assert done.returncode == 0, done.stderr
    assert "no keyboard or mouse" in done.stdout
    assert (tmp_path / "town.png").exists()
