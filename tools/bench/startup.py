"""From the command to its first frame, with warm caches."""

import os
import subprocess
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter

from tools.bench.report import Row
from vkcity import Error

BUDGET_S = 2
WITH_BYTECODE = {"PYTHONDONTWRITEBYTECODE": ""}


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument("--scene", nargs="+", default=["city"])


def measure(options: Namespace) -> Iterator[Row]:
    for scene in options.scene:
        seconds_to_render(scene)  # Fills the caches of shaders and bytecode.
        times = [seconds_to_render(scene) for _ in range(options.rounds)]
        detail = f"{min(times):.2f} to {max(times):.2f}"
        yield Row(f"vkcity render {scene}", median(times), "s", at_most=BUDGET_S, detail=detail)


def seconds_to_render(scene: str) -> float:
    """The whole process, with the interpreter's start and exit. JPEG is the quickest picture to write."""
    with TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "vkcity", "render", scene, "-o", str(Path(folder) / "first.jpg")]
        start = perf_counter()
        result = subprocess.run(command, capture_output=True, text=True, env=os.environ | WITH_BYTECODE)
        if result.returncode:
            raise Error(f"vkcity render {scene} failed. {result.stderr.strip()}")
        return perf_counter() - start
