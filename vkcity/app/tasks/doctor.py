"""Reports on this machine's devices and optional parts."""

import os
import platform
import shutil
import sys
from importlib.util import find_spec

from vkcity import __version__
from vkcity.app.tables import print_table
from vkcity.errors import DeviceError
from vkcity.gpu.adapters import Adapter, list_adapters
from vkcity.gpu.install import hint
from vkcity.gpu.instance import validation_version
from vkcity.gpu.shaders import COMPILER

GIB = 1 << 30


def print_diagnosis() -> None:
    print(f"vkcity {__version__}, Python {platform.python_version()}, {platform.platform()}\n", flush=True)
    adapters = list_adapters()
    print_table(map(_row, adapters), ["index", "device", "kind", "Vulkan", "driver", "memory", "features"])
    print()
    print_table(_optional_parts())
    if all(adapter.missing for adapter in adapters):
        advice = f"A newer driver may: {hint('driver')}"
        raise DeviceError(f"No device has all the features that vkcity needs. {advice}")


def _row(adapter: Adapter) -> list[str]:
    names = [str(adapter.index), adapter.name, adapter.kind, adapter.api_version, adapter.driver]
    features = f"lacks {', '.join(adapter.missing)}" if adapter.missing else "all that vkcity needs"
    return [*names, f"{adapter.memory_bytes / GIB:.1f} GiB", features]


def _optional_parts() -> list[tuple[str, str]]:
    display = sys.platform in ("win32", "darwin") or os.getenv("DISPLAY") or os.getenv("WAYLAND_DISPLAY")
    optional = "only {} needs it. To get it: {}".format
    parts = [
        ("Display", display, "`vkcity SCENE` writes a picture in place of the window."),
        ("Validation layer", validation_version(), optional("--validate", hint("validation"))),
        ("Shader compiler", shutil.which(COMPILER), optional("a checkout", hint("compiler"))),
        ("matplotlib", find_spec("matplotlib"), optional("`bench --plot`", "pip install matplotlib")),
    ]
    return [(name, "found" if found else f"missing: {advice}") for name, found, advice in parts]
