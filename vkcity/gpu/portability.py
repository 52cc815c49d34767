"""The features that a driver on top of another API, such as MoltenVK on Metal, keeps off unless asked.

The extension is provisional, so the `vulkan` package has no declaration of its struct.
"""

from functools import cache

from cffi import FFI

from vkcity.gpu.binding import Handle, vk

EXTENSION = "VK_KHR_portability_subset"
USED_FEATURES = (
    "mutableComparisonSamplers",  # Shadow samplers are bound through descriptor sets.
    "separateStencilMaskRef",  # Walls and their panes have different stencil references.
)
STRUCTURE_TYPE = 1000163000
DECLARATION = """typedef struct {
    int32_t sType;
    void* pNext;
    uint32_t constantAlphaColorBlendFactors, events, imageViewFormatReinterpretation, imageViewFormatSwizzle,
        imageView2DOn3DImage, multisampleArrayImage, mutableComparisonSamplers, pointPolygons,
        samplerMipLodBias, separateStencilMaskRef, shaderSampleRateInterpolationFunctions,
        tessellationIsolines, tessellationPointMode, triangleFans, vertexAttributeAccessBeyondStride;
} Features;"""


@cache
def _declared() -> FFI:
    ffi = FFI()
    ffi.cdef(DECLARATION)
    return ffi


def device_extensions(adapter: Handle) -> set[str]:
    return {item.extensionName for item in vk.vkEnumerateDeviceExtensionProperties(adapter, None)}


def features(enabled: bool) -> Handle:
    """A pointer to a VkPhysicalDevicePortabilitySubsetFeaturesKHR. Keep it while it is in a chain."""
    return _declared().new("Features*", {"sType": STRUCTURE_TYPE, **dict.fromkeys(USED_FEATURES, enabled)})


def missing_features(adapter: Handle) -> list[str]:
    """None, on a driver that implements all of Vulkan."""
    if EXTENSION not in device_extensions(adapter):
        return []
    supported, head = features(enabled=False), vk.VkPhysicalDeviceFeatures2()
    head.pNext = supported
    vk.lib.vkGetPhysicalDeviceFeatures2(adapter, vk.ffi.addressof(head))
    return [name for name in USED_FEATURES if not getattr(supported, name)]
