"""How to get the parts of Vulkan that this system lacks."""

import platform
import sys
from typing import Literal

Part = Literal["loader", "driver", "compiler", "validation"]
PARTS: tuple[Part, ...] = ("loader", "driver", "compiler", "validation")

# The install command, then a package for each of PARTS.
PACKAGES = {
    "debian": (
        "sudo apt-get install",
        "libvulkan1",
        "mesa-vulkan-drivers",
        "glslang-tools",
        "vulkan-validationlayers",
    ),
    "fedora": (
        "sudo dnf install",
        "vulkan-loader",
        "mesa-vulkan-drivers",
        "glslang",
        "vulkan-validation-layers",
    ),
    "arch": ("sudo pacman -S", "vulkan-icd-loader", "vulkan-swrast", "glslang", "vulkan-validation-layers"),
    "suse": (
        "sudo zypper install",
        "libvulkan1",
        "libvulkan_lvp",
        "glslang-devel",
        "vulkan-validationlayers",
    ),
    "alpine": ("sudo apk add", "vulkan-loader", "mesa-vulkan-swrast", "glslang", "vulkan-validation-layers"),
    "darwin": ("brew install", "vulkan-loader", "molten-vk", "glslang", "vulkan-validationlayers"),
}


def system_names() -> list[str]:
    """This system's name, and those of the distributions that it derives from."""
    try:
        release = platform.freedesktop_os_release()
    except OSError:
        return [sys.platform]
    return [release["ID"], *release.get("ID_LIKE", "").split()]


def hint(part: Part) -> str:
    """The command that installs this part here, or else where to get it."""
    for name in system_names():
        if name in PACKAGES:
            command, *packages = PACKAGES[name]
            wanted = packages[:2] if part == "loader" else [packages[PARTS.index(part)]]
            return " ".join([command, *wanted])
    if part in ("loader", "driver"):
        return "install the current driver for your graphics card, which brings Vulkan with it"
    return "install the Vulkan SDK from https://vulkan.lunarg.com"
