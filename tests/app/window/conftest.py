import json
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
from PIL import ImageGrab

ROOT = Path(__file__).parents[3]
PATIENCE = 120  # Seconds. Only a failure takes this long.
SIZE = (640, 340)  # Too few rows for the resolution to scale, whatever the machine's load.
SCENE = """
[city]
buildings = 200
[render]
shading = "flat"
quality = "low"
"""


@pytest.fixture(scope="module")
def display():
    """An X server of the tests' own, on whichever display is free."""
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "1024x768x24", "-nolisten", "tcp", "-noreset"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        try:
            number = server.stdout.readline().strip()
            assert number, "Xvfb did not start"
            yield f":{number}"
        finally:
            server.terminate()


class Window:
    """`vkcity town.toml --validate`, run from a copy of the package and the shaders that tests may edit."""

    def __init__(self, folder, display, options, scene, variables):
        self.folder, self.display, self.scene = folder, display, folder / "town.toml"
        for name in ("vkcity", "shaders", "scenes"):
            shutil.copytree(ROOT / name, folder / "copy" / name)
        (folder / "probe").mkdir()
        self.scene.write_text(scene, encoding="utf-8")
        self.environment = os.environ | {
            "DISPLAY": display,
            "XDG_SESSION_TYPE": "x11",
            "PYTHONPATH": str(folder / "copy"),
        }
        self.environment.pop("WAYLAND_DISPLAY", None)
        self.environment |= variables
        probe = Path(__file__).with_name("probe.py")
        command = [
            sys.executable,
            probe,
            "town.toml",
            "--validate",
            "--size",
            "{}x{}".format(*SIZE),
            *options,
        ]
        with (folder / "probe" / "log").open("w") as log:
            self.process = subprocess.Popen(command, cwd=folder, env=self.environment, stdout=log, stderr=log)

    @property
    def log(self):
        return (self.folder / "probe" / "log").read_text(encoding="utf-8")

    @property
    def state(self):
        path = self.folder / "probe" / "state.json"
        return json.loads(path.read_text()) if path.exists() else None

    def until(self, holds):
        deadline = time.monotonic() + PATIENCE
        while not ((state := self.state) and holds(state)):
            assert self.process.poll() is None, f"The window closed:\n{self.log}"
            assert time.monotonic() < deadline, f"Gave up waiting, at {state}\n{self.log}"
            time.sleep(0.02)
        return state

    def settle(self, steps=4):
        """The state once all that was sent so far has been acted on and shown."""
        start = self.until(bool)["steps"]
        return self.until(lambda state: state["steps"] >= start + steps)

    def xdotool(self, line):
        done = subprocess.run(
            ["xdotool", *line.split()], env=self.environment, check=True, capture_output=True
        )
        return done.stdout.decode().strip()

    def send(self, *lines):
        for line in lines:
            self.xdotool(line)
            state = self.settle()
        return state

    def focus(self):
        self.id = self.xdotool("search --class vkcity")
        return self.send(f"windowfocus {self.id} mousemove 500 170")

    def pixels(self):
        size = self.settle()["size"]
        return np.asarray(ImageGrab.grab((0, 0, *size), xdisplay=self.display).convert("RGB")).astype(int)

    def save(self, path, text):
        """As many editors do: by renaming a new file over the old."""
        path.with_suffix(".swap").write_text(text, encoding="utf-8")
        path.with_suffix(".swap").replace(path)

    def quit(self):
        """With --validate, any message from the layer makes the exit code 1."""
        self.xdotool("key Escape")
        assert self.process.wait(PATIENCE) == 0, self.log


@pytest.fixture
def open_window(display, tmp_path):
    windows = []

    def open_one(*options, scene=SCENE, **variables):
        windows.append(Window(tmp_path, display, options, scene, variables))
        windows[-1].settle()
        if "WAYLAND_DISPLAY" not in variables:
            windows[-1].focus()
        return windows[-1]

    yield open_one
    for window in windows:
        window.process.kill()
        window.process.wait()
