"""The features that a driver on top of another API, such as MoltenVK on Metal, keeps off unless asked.

The extension is provisional, so the `vulkan` package does not declare its struct.
"""

import numpy as np
from numpy.typing import NDArray

from vkcity.gpu.binding import Handle, vk

EXTENSION = "VK_KHR_portability_subset"
USED_FEATURES = (
    "mutableComparisonSamplers",  # Shadow samplers are bound through descriptor sets.
    "separateStencilMaskRef",  # Walls and their panes have different stencil references.
)
ALL_FEATURES = """constantAlphaColorBlendFactors events imageViewFormatReinterpretation imageViewFormatSwizzle
    imageView2DOn3DImage multisampleArrayImage mutableComparisonSamplers pointPolygons samplerMipLodBias
    separateStencilMaskRef shaderSampleRateInterpolationFunctions tessellationIsolines tessellationPointMode
    triangleFans vertexAttributeAccessBeyondStride"""
# VkPhysicalDevicePortabilitySubsetFeaturesKHR.
STRUCTURE_TYPE = 1000163000
FEATURES = np.dtype(
    [("sType", "i4"), ("pNext", np.uintp), *((name, "u4") for name in ALL_FEATURES.split())], align=True
)


def device_extensions(adapter: Handle) -> set[str]:
    return {item.extensionName for item in vk.vkEnumerateDeviceExtensionProperties(adapter, None)}


def append_features(last: Handle, enabled: bool) -> NDArray[np.void]:
    """Chain a FEATURES record after a struct, and return it. The caller must keep it alive."""
    record = np.zeros(1, FEATURES)
    record["sType"], record[list(USED_FEATURES)] = STRUCTURE_TYPE, enabled
    last.pNext = vk.ffi.from_buffer(record)
    return record


def missing_features(adapter: Handle) -> list[str]:
    """The portability features that vkcity needs and the driver lacks. Empty for a full Vulkan driver."""
    if EXTENSION not in device_extensions(adapter):
        return []
    head = vk.VkPhysicalDeviceFeatures2()
    supported = append_features(head, enabled=False)
    vk.lib.vkGetPhysicalDeviceFeatures2(adapter, vk.ffi.addressof(head))
    return [name for name in USED_FEATURES if not supported[name][0]]
