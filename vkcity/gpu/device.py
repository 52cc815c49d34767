"""The logical device, opened once in a process and shared by everything in it."""

import atexit
import os
import threading
from functools import cache
from typing import Any

from vkcity.errors import Error
from vkcity.gpu import portability
from vkcity.gpu.adapters import Adapter, choose_adapter, drawing_family, feature_chain, list_adapters
from vkcity.gpu.binding import Handle, create, vk
from vkcity.gpu.heap import keep_freed_memory
from vkcity.gpu.instance import Instance, open_instance
from vkcity.gpu.memory import Memory
from vkcity.gpu.queue import Queue
from vkcity.gpu.traits import Traits, choose_traits

OPTIONAL_EXTENSIONS = {"VK_KHR_swapchain", portability.EXTENSION}
DESCRIBED = ("name", "kind", "driver", "api_version", "memory_bytes")  # The adapter's fields in a report.

lock = threading.RLock()  # Held by whoever uses a device from a public entry point.


class Device:
    def __init__(self, instance: Instance, adapter: Adapter, traits: Traits) -> None:
        self.instance = instance
        self.adapter = adapter
        self.name = adapter.name
        self.is_cpu = adapter.kind == "cpu"  # No code path depends on it: those go by `traits`.
        self.traits = traits
        if traits.host_memory:
            keep_freed_memory()
        self.messages = instance.messages
        self._properties = vk.vkGetPhysicalDeviceProperties(adapter.handle)  # `limits` points into this.
        self.limits = self._properties.limits

        family = drawing_family(adapter.handle)
        assert family is not None, "`choose_adapter` passes over such a device"
        families = vk.vkGetPhysicalDeviceQueueFamilyProperties(adapter.handle)
        self.timestamp_bits: int = families[family].timestampValidBits
        available = portability.device_extensions(adapter.handle)
        features, (core, vulkan12, vulkan13) = feature_chain(enabled=True)
        core.multiDrawIndirect = core.drawIndirectFirstInstance = traits.counted_draws
        vulkan12.drawIndirectCount = traits.counted_draws
        if portability.EXTENSION in available:
            self._portability = portability.append_features(vulkan13, enabled=True)
        else:
            core.robustBufferAccess = True  # A stray read cannot then lose the device. MoltenVK warns.
        info = vk.VkDeviceCreateInfo(
            pNext=features,
            pQueueCreateInfos=[vk.VkDeviceQueueCreateInfo(queueFamilyIndex=family, pQueuePriorities=[1.0])],
            ppEnabledExtensionNames=sorted(available & OPTIONAL_EXTENSIONS),
        )
        self.handle: Handle = create("vkCreateDevice", "VkDevice", adapter.handle, info)
        self.memory = Memory(self.handle, adapter.handle, is_the_heap=traits.host_memory)
        self.queue = Queue(self.handle, family, instance.validates)
        # Pipelines and samplers, by description. They last as long as the process.
        self.shared: dict[Any, Any] = {}
        atexit.register(vk.lib.vkDeviceWaitIdle, self.handle)

    def describe(self) -> dict[str, Any]:
        """The device, its traits and its limits as JSON types, for a bug report."""
        limits = {name: getattr(self.limits, name) for name, _ in vk.ffi.typeof(self.limits).fields}
        return {
            **{name: getattr(self.adapter, name) for name in DESCRIBED},
            "vendor_id": self._properties.vendorID,
            "device_id": self._properties.deviceID,
            "driver_version": self._properties.driverVersion,
            "extensions": sorted(portability.device_extensions(self.adapter.handle)),
            "traits": self.traits.name,
            "limits": {
                name: list(value) if isinstance(value, vk.ffi.CData) else value
                for name, value in limits.items()
            },
        }

    def check_validation(self) -> None:
        if messages := self.messages:
            raise Error(f"The validation layer gave {len(messages)} message(s). The first: {messages[0]}")

    def destroy_later(self, function: str, handle: Handle) -> None:
        """Call a `vkDestroy...` once the GPU has finished with the object."""
        self.queue.when_unused(lambda: getattr(vk.lib, function)(self.handle, handle, vk.ffi.NULL))


@cache
def _device(adapter: Adapter, validate: bool, traits: Traits) -> Device:
    return Device(open_instance(validate), adapter, traits)


def open_device(wanted: str | int | None = None, validate: bool = False) -> Device:
    """The best device, or the one named. VKCITY_VALIDATE=1 turns validation on for the whole process."""
    validate = validate or os.environ.get("VKCITY_VALIDATE") == "1"
    with lock:
        adapter = choose_adapter(list_adapters(validate), wanted)
        return _device(adapter, validate, choose_traits(adapter.driver_id))
