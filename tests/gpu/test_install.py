"""Machines that lack a part of Vulkan, and the binding with freed memory overwritten."""

import json
import os
import platform
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
from PIL import Image

from vkcity.errors import DeviceError
from vkcity.gpu import install
from vkcity.gpu.binding import check, load, vk
from vkcity.gpu.install import MACOS_LOADER, hint, macos_loaders

COMMAND = "from vkcity.app.cli import main; main()"
# What cffi raises for a library that is not there.
NO_LOADER = """
import sys, types
class Ffi:
    def __getattr__(self, name):
        raise OSError("cannot load library 'libvulkan.so.1'")
sys.modules["vulkan._vulkancache"] = types.SimpleNamespace(ffi=Ffi())
"""
# As on macOS, no loader opens by its name alone. Prints the libraries in memory as it ends.
ONLY_BY_PATH = """
import atexit, importlib.util, runpy, sys, types
folder = importlib.util.find_spec("vulkan").submodule_search_locations[0]
ffi = runpy.run_path(folder + "/_vulkancache.py")["ffi"]
class Ffi:
    def __getattr__(self, name):
        return getattr(ffi, name)
    def dlopen(self, name):
        return ffi.dlopen(name if "/" in name else "absent-" + name)
sys.modules["vulkan._vulkancache"] = types.SimpleNamespace(ffi=Ffi())
atexit.register(lambda: print(open("/proc/self/maps").read()))
"""


def put(path, content=b""):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)
    return path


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


@pytest.mark.parametrize(
    ("system", "expected"), [("win32", "Vulkan SDK"), ("darwin", "brew install glslang")]
)
def test_other_systems_get_no_linux_command(monkeypatch, system, expected):
    monkeypatch.setattr(sys, "platform", system)
    assert expected in hint("compiler")


def test_no_struct_is_used_after_it_is_freed(tmp_path):
    result = render(tmp_path, PYTHONMALLOC="debug", MALLOC_PERTURB_="165")
    assert result.returncode == 0, result.stderr
    with Image.open(tmp_path / "out.png") as picture:
        assert len(picture.getcolors(64 * 36)) > 100


def test_macos_loaders_come_in_order(tmp_path, monkeypatch):
    prefixes = [
        "named",
        "brew",
        "silicon",
        "intel",
        "VulkanSDK/1.4.1000.0/macOS",
        "VulkanSDK/1.4.357.0/macOS",
    ]
    loaders = [put(tmp_path / prefix / MACOS_LOADER) for prefix in prefixes]
    monkeypatch.setattr(
        install, "MACOS_PREFIXES", [tmp_path / name for name in ("silicon", "empty", "intel")]
    )
    for name, folder in {"HOME": "", "VULKAN_SDK": "named", "HOMEBREW_PREFIX": "brew"}.items():
        monkeypatch.setenv(name, str(tmp_path / folder))
    assert macos_loaders() == loaders


def test_an_sdk_in_the_home_folder_serves_vkcity_and_glfw(tmp_path, device):
    """The SDK holds this system's loader under another soname, so that nothing can open it by name."""
    mapped = Path("/proc/self/maps").read_text().split()
    real, driver = (
        next(path for path in mapped if name in path) for name in ("libvulkan.so", "libvulkan_lvp")
    )
    sdk = tmp_path / "VulkanSDK" / "1.4.357.0" / "macOS"
    loader = put(sdk / MACOS_LOADER, Path(real).read_bytes().replace(b"libvulkan.so.1", b"libvulkan.so.9"))
    manifest = {"file_format_version": "1.0.0", "ICD": {"library_path": driver, "api_version": "1.3.0"}}
    put(sdk / "share/vulkan/icd.d/MoltenVK_icd.json", json.dumps(manifest).encode())
    put(tmp_path / "brew" / MACOS_LOADER, b"for another processor")
    script = """
import glfw
from vkcity.app.window.display import Display
from vkcity.gpu.device import open_device
glfw.init_hint(glfw.PLATFORM, glfw.PLATFORM_NULL)
Display((64, 64))
assert glfw.vulkan_supported()
print(open_device().name)
"""
    environment = {
        "HOME": str(tmp_path),
        "HOMEBREW_PREFIX": str(tmp_path / "brew"),
        "XDG_DATA_DIRS": str(tmp_path),  # Hides the system's drivers.
        "PYTHONPATH": os.pathsep.join(sys.path),
    }
    out = subprocess.check_output([sys.executable, "-c", ONLY_BY_PATH + script], env=environment, text=True)
    assert out.startswith("llvmpipe")
    assert str(loader) in out
    assert real not in out


@pytest.mark.parametrize(
    ("result", "name"),
    [
        (-1000999000, "VkResult -1000999000"),
        (-1000069000, "VkErrorOutOfPoolMemory"),
        (-4, "VkErrorDeviceLost"),
        (-1000001003, "VkResult -1000001003"),
    ],
)
def test_any_failed_result_is_a_device_error_that_names_it(monkeypatch, result, name):
    with pytest.raises(DeviceError, match=f"while waiting: {name}$"):
        check(result, "waiting")
    monkeypatch.setattr(
        load(), "lib", SimpleNamespace(vkDeviceWaitIdle=vk.ffi.callback("int(void*)", lambda _: result))
    )
    with pytest.raises(DeviceError, match=f"{name}$") as failure:
        vk.vkDeviceWaitIdle(vk.ffi.cast("void*", 1))
    assert isinstance(failure.value, vk.VkError)
