"""SwiftShader shares no code with Mesa, and has no `drawIndirectCount` and only small texel buffers."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from vkcity.gpu.install import system_names

DRIVER = Path("/usr/lib/chromium/vk_swiftshader_icd.json")
FEW_VIEWS = """
from vkcity.app.cli import main
from vkcity.render.selftest import pictures
pictures.VIEWS = {"city": ("street",), "office": ("room",), "planets": ("orbit",)}
pictures.CPU_TIMED_SIZE, pictures.WARM_FRAMES, pictures.LEAST_FRAMES = pictures.SIZE, 0, 1
pictures.TIMED_SECONDS = 0
main()
"""


@pytest.mark.skipif(
    system_names()[0] != "debian" and not DRIVER.exists(), reason="only Debian packages SwiftShader"
)
def test_the_selftest_passes_and_reports(tmp_path):
    command = [
        sys.executable,
        "-c",
        FEW_VIEWS,
        "selftest",
        "--validate",
        "--report",
        tmp_path / "report.json",
    ]
    environment = os.environ | {"VK_ICD_FILENAMES": str(DRIVER)}
    result = subprocess.run(command, env=environment, capture_output=True, timeout=180)
    assert result.returncode == 0, (result.stdout + result.stderr).decode()
    report = json.loads((tmp_path / "report.json").read_text())
    device = report["device"]
    assert ("SwiftShader" in device["name"], device["traits"], report["passed"]) == (True, "gpu", True)
    assert device["limits"]["maxTexelBufferElements"] == 65_536
    assert [view["view"] for view in report["views"]] == ["street", "tour", "room", "tour", "orbit", "tour"]
    assert all(view["fps"] > 0 and view["passes"] for view in report["views"])
    assert all(view["agreement"]["both"] >= 0.95 for view in report["views"][::2])
    assert all(view["agreement"]["depth"] >= 0.99 for view in report["views"][::2])
