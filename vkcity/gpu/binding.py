"""The `vulkan` package, imported on first use so that vkcity imports on a machine with no loader."""

from functools import cache
from typing import Any

from vkcity.errors import DeviceError
from vkcity.gpu.install import hint

Handle = Any  # A cffi handle, struct or pointer.

WHOLE_SIZE = 2**64 - 1  # The package's own constant is -1, which overflows.
FOREVER = 2**64 - 1


@cache
def load() -> Any:
    try:
        from vulkan import _vulkan as package
    except OSError as error:
        raise DeviceError(f"The Vulkan loader is not installed. To get it: {hint('loader')}") from error
    make_struct = package._new

    def make_owning_struct(name: str, **fields: Any) -> Handle:
        # The package lets go of structs nested by value or in lists, and with them of what they point to.
        struct = make_struct(name, **fields)
        package._weakkey_dict[struct].append(fields)
        return struct

    package._new = make_owning_struct
    return package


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
        name = vk.exception_codes[result].__name__ if result in vk.exception_codes else result
        raise DeviceError(f"Vulkan failed while {doing}: {name}")


def create(function: str, kind: str, owner: Handle, info: Handle) -> Handle:
    """Call a `vkCreate...` or `vkAllocateMemory`, and turn a failure into a DeviceError."""
    made = vk.ffi.new(f"{kind}*")
    check(getattr(vk.lib, function)(owner, vk.ffi.addressof(info), vk.ffi.NULL, made), f"making a {kind}")
    return made[0]
