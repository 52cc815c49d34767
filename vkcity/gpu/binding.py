"""The `vulkan` package, imported on first use so that vkcity imports on a machine with no loader."""

import sys
from contextlib import suppress
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

from vkcity.errors import DeviceError
from vkcity.gpu.install import hint, macos_loaders, use_sdk_of

Handle = Any  # A cffi handle, struct or pointer.

WHOLE_SIZE = 2**64 - 1  # The package's own constant is -1, which overflows.


@cache
def load() -> Any:
    package = _import_package()
    package.exception_codes = _Failures(package)
    make_struct = package._new

    def make_owning_struct(name: str, **fields: Any) -> Handle:
        # The package lets go of structs nested by value or in lists, and with them of what they point to.
        struct = make_struct(name, **fields)
        package._weakkey_dict[struct].append(fields)
        return struct

    package._new = make_owning_struct
    return package


def _import_package() -> Any:
    """Import `vulkan` with the system's loader, or else with the first macOS loader that opens."""
    try:
        return import_module("vulkan._vulkan")
    except OSError as error:
        for loader in macos_loaders():
            with suppress(OSError):  # Such as an Intel Mac's, carried over to Apple silicon.
                package = _import_with(loader)
                use_sdk_of(loader)
                return package
        raise DeviceError(f"The Vulkan loader is not installed. To get it: {hint('loader')}") from error


def _import_with(loader: Path) -> Any:
    """Import `vulkan` with this loader. It takes no path, so its `ffi.dlopen` is redirected meanwhile."""
    declarations: Any = sys.modules["vulkan._vulkancache"]  # Left by the import that failed.
    ffi = declarations.ffi

    class Redirected:
        def __getattr__(self, name: str) -> Any:
            return (lambda _name: ffi.dlopen(str(loader))) if name == "dlopen" else getattr(ffi, name)

    declarations.ffi = Redirected()
    try:
        package: Any = import_module("vulkan._vulkan")
    finally:
        declarations.ffi = ffi
    package.ffi = ffi
    return package


class _Failures:
    """Replaces the package's `exception_codes`, which its wrappers raise from and which lacks newer results.

    Each exception is a DeviceError, and also an instance of the package's own class for that result.
    """

    def __init__(self, package: Any) -> None:
        self._classes, self._unknown = package.exception_codes, package.VkError

    def name(self, result: int) -> str:
        known = self._class(result)
        return f"VkResult {result}" if known is self._unknown else known.__name__

    def __getitem__(self, result: int) -> DeviceError:
        failure = type("DeviceError", (DeviceError, self._class(result)), {})
        return failure(f"Vulkan failed: {self.name(result)}")

    def _class(self, result: int) -> type:
        # The package lists some errors, such as OUT_OF_POOL_MEMORY, without their minus sign.
        unsigned = self._classes.get(abs(result), self._unknown)
        return self._classes.get(result, unsigned if issubclass(unsigned, self._unknown) else self._unknown)


class _Package:
    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        value = getattr(load(), name)
        setattr(self, name, value)
        return value


vk: Any = _Package()


@cache
def flags(prefix: str, names: str) -> int:
    """Bits by name: `flags("IMAGE_USAGE", "SAMPLED STORAGE")`."""
    return sum(getattr(vk, f"VK_{prefix}_{name}_BIT") for name in set(names.split()))


def check(result: int, doing: str) -> None:
    """Raise if a call through the raw library failed."""
    if result < 0:
        raise DeviceError(f"Vulkan failed while {doing}: {vk.exception_codes.name(result)}")


def loader_entry_point() -> int:
    """The address of the loader's vkGetInstanceProcAddr, through which GLFW can use the same loader."""
    return int(vk.ffi.cast("uintptr_t", vk.lib.vkGetInstanceProcAddr))


def create(function: str, kind: str, owner: Handle, info: Handle) -> Handle:
    """Call a `vkCreate...` or `vkAllocateMemory`, and turn a failure into a DeviceError."""
    made = vk.ffi.new(f"{kind}*")
    check(getattr(vk.lib, function)(owner, vk.ffi.addressof(info), vk.ffi.NULL, made), f"making a {kind}")
    return made[0]
