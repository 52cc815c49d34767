"""Machines that lack a part of Vulkan, and the binding with freed memory overwritten."""

import os
import platform
import subprocess
import sys

import pytest
from PIL import Image

from vkcity.gpu.install import hint

COMMAND = "from vkcity.app.cli import main; main()"
# What cffi raises for a library that is not there.
NO_LOADER = """
import sys, types
class Ffi:
    def __getattr__(self, name):
        raise OSError("cannot load library 'libvulkan.so.1'")
sys.modules["vulkan._vulkancache"] = types.SimpleNamespace(ffi=Ffi())
"""


def render(folder, prelude="", **environment):
    arguments = ["render", "city", "--set", "city.buildings=20", "--size", "64x36", "-o", "out.png"]
    return subprocess.run(
        [sys.executable, "-c", prelude + COMMAND, *arguments],
        cwd=folder,
        env=os.environ | environment,
        capture_output=True,
        text=True,
    )


@pytest.mark.parametrize(
    ("part", "prelude", "variables"),
    [
        ("loader", NO_LOADER, []),
        ("driver", "", ["VK_ICD_FILENAMES", "VK_DRIVER_FILES"]),
        ("validation", "", ["VK_LAYER_PATH"]),
    ],
    ids=["loader", "driver", "validation"],
)
def test_a_missing_part_gives_its_install_command(tmp_path, part, prelude, variables):
    result = render(tmp_path, prelude, **dict.fromkeys(variables, str(tmp_path / "absent")))
    assert result.returncode == 1
    assert hint(part) in result.stderr
    assert "Traceback" not in result.stderr
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("release", "expected"),
    [
        ({"ID": "ubuntu", "ID_LIKE": "debian"}, "sudo apt-get install libvulkan1 mesa-vulkan-drivers"),
        ({"ID": "rocky", "ID_LIKE": "rhel centos fedora"}, "sudo dnf install vulkan-loader"),
        ({"ID": "unheard-of"}, "driver for your graphics card"),
    ],
)
def test_the_command_suits_the_system(monkeypatch, release, expected):
    monkeypatch.setattr(platform, "freedesktop_os_release", lambda: release)
    assert expected in hint("loader")


def test_no_struct_is_used_after_it_is_freed(tmp_path):
    result = render(tmp_path, PYTHONMALLOC="debug", MALLOC_PERTURB_="165")
    assert result.returncode == 0, result.stderr
    with Image.open(tmp_path / "out.png") as picture:
        assert len(picture.getcolors(64 * 36)) > 100
