"""Where the parts of Vulkan are installed, and how to get those that this system lacks."""

import os
import platform
import re
import sys
from contextlib import suppress
from pathlib import Path
from typing import Literal

Part = Literal["loader", "driver", "compiler", "validation"]
PARTS: tuple[Part, ...] = ("loader", "driver", "compiler", "validation")

# The install command, and the packages that hold each of PARTS.
PACKAGES = {
    "debian": (
        "sudo apt-get install",
        "libvulkan1 mesa-vulkan-drivers glslang-tools vulkan-validationlayers",
    ),
    "fedora": ("sudo dnf install", "vulkan-loader mesa-vulkan-drivers glslang vulkan-validation-layers"),
    "arch": ("sudo pacman -S", "vulkan-icd-loader vulkan-swrast glslang vulkan-validation-layers"),
    "suse": ("sudo zypper install", "libvulkan1 libvulkan_lvp glslang-devel vulkan-validationlayers"),
    "alpine": ("sudo apk add", "vulkan-loader mesa-vulkan-swrast glslang vulkan-validation-layers"),
    "darwin": ("brew install", "vulkan-loader molten-vk glslang vulkan-validationlayers"),
}

MACOS_LOADER = "lib/libvulkan.1.dylib"
# Homebrew on Apple silicon; Homebrew on Intel, and the SDK's system-wide install; MacPorts.
MACOS_PREFIXES = ("/opt/homebrew", "/usr/local", "/opt/local")
DRIVER_VARIABLES = ("VK_DRIVER_FILES", "VK_ICD_FILENAMES", "VK_ADD_DRIVER_FILES")


def macos_loaders() -> list[Path]:
    """The loaders in folders that macOS does not search by itself, best first."""
    named = [os.environ[name] for name in ("VULKAN_SDK", "HOMEBREW_PREFIX") if os.getenv(name)]
    found = Path(os.path.expanduser("~/VulkanSDK")).glob("*/macOS")  # noqa: PTH111 (Path's needs a home.)
    sdks = sorted(found, key=lambda sdk: [*map(int, re.findall(r"\d+", sdk.parent.name))], reverse=True)
    loaders = (prefix / MACOS_LOADER for prefix in (*map(Path, (*named, *MACOS_PREFIXES)), *sdks))
    return [loader for loader in dict.fromkeys(loaders) if os.access(loader, os.R_OK)]


def use_sdk_of(loader: Path) -> None:
    """Point an SDK's loader to its own driver and layers, as the SDK's setup-env.sh would have."""
    sdk = loader.parents[1]
    driver = sdk / "share/vulkan/icd.d/MoltenVK_icd.json"
    if sdk.name == "macOS" and driver.is_file() and not any(map(os.getenv, DRIVER_VARIABLES)):
        os.environ["VK_DRIVER_FILES"] = str(driver)
        os.environ.setdefault("VK_ADD_LAYER_PATH", str(sdk / "share/vulkan/explicit_layer.d"))


def system_names() -> list[str]:
    """This system's name, and those of the distributions that it derives from."""
    if sys.platform == "linux":  # Under Wine, Windows can read the file too.
        with suppress(OSError):
            release = platform.freedesktop_os_release()
            return [release["ID"], *release.get("ID_LIKE", "").split()]
    return [sys.platform]


def hint(part: Part) -> str:
    """The command that installs this part here, or else where to get it."""
    for name in system_names():
        if name in PACKAGES:
            command, packages = PACKAGES[name][0], PACKAGES[name][1].split()
            wanted = packages[:2] if part == "loader" else [packages[PARTS.index(part)]]
            return " ".join([command, *wanted])
    if part in ("loader", "driver"):
        return "install the current driver for your graphics card, which brings Vulkan with it"
    return "install the Vulkan SDK from https://vulkan.lunarg.com"
