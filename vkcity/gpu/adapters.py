"""The devices on this machine, and which of them to use."""

from dataclasses import dataclass, field
from functools import cache

from vkcity.errors import DeviceError, InputError
from vkcity.gpu import portability
from vkcity.gpu.binding import Handle, flags, vk
from vkcity.gpu.instance import no_driver, open_instance

KINDS = ("other", "integrated", "discrete", "virtual", "cpu")  # In the order of VkPhysicalDeviceType.
PREFERENCE = ("discrete", "integrated", "virtual", "other", "cpu")
NEEDED_VERSION = (1, 3)
LEAST_LIMITS = {"maxPerStageDescriptorStorageBuffers": 16}
NEEDED_FEATURES = {
    "VkPhysicalDeviceFeatures": ("independentBlend", "depthClamp", "occlusionQueryPrecise"),
    "VkPhysicalDeviceVulkan12Features": ("scalarBlockLayout", "timelineSemaphore"),
    "VkPhysicalDeviceVulkan13Features": ("dynamicRendering", "synchronization2", "maintenance4"),
}


@dataclass(frozen=True)
class Adapter:
    index: int
    name: str
    kind: str
    api_version: str
    driver: str
    memory_bytes: int
    missing: tuple[str, ...]  # What vkcity needs and this device lacks.
    driver_id: int = 0  # A VkDriverId.
    handle: Handle = field(default=None, repr=False, compare=False)


def feature_chain(enabled: bool) -> tuple[Handle, list[Handle]]:
    """A VkPhysicalDeviceFeatures2 chain, and its structs in the order of NEEDED_FEATURES."""
    core, v12, v13 = (dict.fromkeys(names, enabled) for names in NEEDED_FEATURES.values())
    last = vk.VkPhysicalDeviceVulkan13Features(**v13)
    middle = vk.VkPhysicalDeviceVulkan12Features(pNext=last, **v12)
    head = vk.VkPhysicalDeviceFeatures2(pNext=middle, features=vk.VkPhysicalDeviceFeatures(**core))
    return head, [head.features, middle, last]


def drawing_family(handle: Handle) -> int | None:
    """The first queue family that draws and computes. Some accelerators only compute."""
    needed = flags("QUEUE", "GRAPHICS COMPUTE")
    families = enumerate(vk.vkGetPhysicalDeviceQueueFamilyProperties(handle))
    return next((index for index, family in families if family.queueFlags & needed == needed), None)


def missing_features(handle: Handle) -> tuple[str, ...]:
    if drawing_family(handle) is None:
        return ("a graphics queue",)
    head, structs = feature_chain(enabled=False)
    vk.lib.vkGetPhysicalDeviceFeatures2(handle, vk.ffi.addressof(head))
    pairs = zip(structs, NEEDED_FEATURES.values(), strict=True)
    missing = [name for struct, names in pairs for name in names if not getattr(struct, name)]
    device = vk.vkGetPhysicalDeviceProperties(handle)
    low = [f"{name} of {n}" for name, n in LEAST_LIMITS.items() if getattr(device.limits, name) < n]
    return (*missing, *portability.missing_features(handle), *low)


@cache
def describe(index: int, handle: Handle) -> Adapter:
    driver = vk.VkPhysicalDeviceDriverProperties()
    answer = vk.VkPhysicalDeviceProperties2(pNext=driver)
    vk.lib.vkGetPhysicalDeviceProperties2(handle, vk.ffi.addressof(answer))
    packed = answer.properties.apiVersion
    version = (vk.VK_VERSION_MAJOR(packed), vk.VK_VERSION_MINOR(packed), vk.VK_VERSION_PATCH(packed))
    memory = vk.vkGetPhysicalDeviceMemoryProperties(handle)
    heaps = memory.memoryHeaps[0 : memory.memoryHeapCount]
    return Adapter(
        index=index,
        name=vk.ffi.string(answer.properties.deviceName).decode(),
        kind=KINDS[answer.properties.deviceType],
        api_version=".".join(map(str, version)),
        driver=b" ".join(map(vk.ffi.string, (driver.driverName, driver.driverInfo))).decode().strip(),
        memory_bytes=sum(heap.size for heap in heaps if heap.flags & vk.VK_MEMORY_HEAP_DEVICE_LOCAL_BIT),
        missing=missing_features(handle) if version >= NEEDED_VERSION else ("Vulkan 1.3",),
        driver_id=driver.driverID,
        handle=handle,
    )


def list_adapters(validate: bool = False) -> list[Adapter]:
    try:
        handles = vk.vkEnumeratePhysicalDevices(open_instance(validate).handle)
    except vk.VkError as error:
        raise no_driver() from error
    if not len(handles):
        raise no_driver()
    return [describe(index, handle) for index, handle in enumerate(handles)]


def choose_adapter(adapters: list[Adapter], wanted: str | int | None = None) -> Adapter:
    """The best usable device of those that `wanted` names, by index or by part of the name."""
    if wanted is not None:
        text = str(wanted).strip().lower()
        named = [adapter for adapter in adapters if text == str(adapter.index)]
        if not named and len(text.lstrip("-")) > 1:
            named = [adapter for adapter in adapters if text in adapter.name.lower()]
        if not named:
            choices = "; ".join(f"{adapter.index}: {adapter.name}" for adapter in adapters)
            raise InputError(f"No device matches {wanted!r}. The devices are {choices}")
        adapters = named
    usable = [adapter for adapter in adapters if not adapter.missing]
    if not usable:
        lacks = "; ".join(f"{adapter.name} lacks {', '.join(adapter.missing)}" for adapter in adapters)
        raise DeviceError(f"No device can run vkcity: {lacks}. A newer driver may.")
    return min(usable, key=lambda adapter: (PREFERENCE.index(adapter.kind), -adapter.memory_bytes))
