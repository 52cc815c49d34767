"""`vkcity doctor`."""

import os
import platform
import shutil
import sys
from importlib.util import find_spec

from vkcity import __version__
from vkcity.app.commands.tables import print_table
from vkcity.errors import DeviceError

GIB = 1 << 30


def doctor() -> None:
    """List devices and features, and say how to get what is missing."""
    from vkcity.gpu.adapters import list_adapters

    print(f"vkcity {__version__}, Python {platform.python_version()}, {platform.platform()}\n", flush=True)
    adapters = list_adapters()
    rows = [
        [
            str(adapter.index),
            adapter.name,
            adapter.kind,
            adapter.api_version,
            adapter.driver,
            f"{adapter.memory_bytes / GIB:.1f} GiB",
            f"lacks {', '.join(adapter.missing)}" if adapter.missing else "all that vkcity needs",
        ]
        for adapter in adapters
    ]
    print_table(rows, ["index", "device", "kind", "Vulkan", "driver", "memory", "features"])
    print()
    print_table(_optional_parts())
    if all(adapter.missing for adapter in adapters):
        from vkcity.gpu.install import hint

        raise DeviceError(
            f"No device has all the features that vkcity needs. A newer driver may: {hint('driver')}"
        )


def _optional_parts() -> list[tuple[str, str]]:
    from vkcity.gpu.install import hint
    from vkcity.gpu.instance import validation_version
    from vkcity.gpu.shaders import COMPILER

    display = sys.platform in ("win32", "darwin") or os.getenv("DISPLAY") or os.getenv("WAYLAND_DISPLAY")
    parts = [
        ("Display", display, "`vkcity SCENE` writes a picture in place of the window."),
        (
            "Validation layer",
            bool(validation_version()),
            f"only --validate needs it. To get it: {hint('validation')}",
        ),
        (
            "Shader compiler",
            shutil.which(COMPILER),
            f"only a checkout needs it. To get it: {hint('compiler')}",
        ),
        (
            "matplotlib",
            find_spec("matplotlib"),
            "only `bench --plot` needs it. To get it: pip install matplotlib",
        ),
    ]
    return [(name, "found" if found else f"missing: {advice}") for name, found, advice in parts]
