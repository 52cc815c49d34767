"""The Vulkan instance, and the validation layer's messages."""

import os
from functools import cache

from vkcity.errors import DeviceError
from vkcity.gpu.binding import Handle, vk
from vkcity.gpu.install import hint

VALIDATION_LAYER = "VK_LAYER_KHRONOS_validation"
PORTABILITY = "VK_KHR_portability_enumeration"
# Enabled wherever they exist, so that the one device serves windows and headless renderers alike.
SURFACES = ("", "xcb_", "xlib_", "wayland_", "win32_")
SURFACE_EXTENSIONS = {"VK_EXT_metal_surface", *(f"VK_KHR_{kind}surface" for kind in SURFACES)}
# Older layers miss hazards between submissions without these, and newer ones miss those in shaders.
NEWER_LAYERS = (1, 4, 0)
OLDER_SETTINGS = {
    "VK_LAYER_ENABLES": os.pathsep.join([
        "VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT",
        "VALIDATION_CHECK_ENABLE_SYNCHRONIZATION_VALIDATION_QUEUE_SUBMIT",
    ]),
}  # fmt: skip
NEWER_SETTINGS = {"VK_LAYER_VALIDATE_SYNC": "1", "VK_LAYER_SYNCVAL_SHADER_ACCESSES_HEURISTIC": "1"}


def no_driver() -> DeviceError:
    return DeviceError(f"No Vulkan driver was found. To get one: {hint('driver')}")


def validation_version() -> int:
    """The validation layer's Vulkan version, or 0 if it is not installed."""
    layers = vk.vkEnumerateInstanceLayerProperties()
    return next((layer.specVersion for layer in layers if layer.layerName == VALIDATION_LAYER), 0)


class Instance:
    """With `validate`, the layer's warnings and errors gather in `messages`."""

    def __init__(self, validate: bool) -> None:
        self.validates = validate
        self.messages: list[str] = []
        if "XDG_RUNTIME_DIR" not in os.environ:
            # Mesa's layer that sorts devices looks for Wayland, and complains on standard error.
            os.environ.setdefault("NODEVICE_SELECT", "1")
        available = {item.extensionName for item in vk.vkEnumerateInstanceExtensionProperties(None)}
        extensions = sorted(available & (SURFACE_EXTENSIONS | {PORTABILITY}))
        if validate:
            if not (version := validation_version()):
                raise DeviceError(f"The validation layer is not installed. To get it: {hint('validation')}")
            settings = NEWER_SETTINGS if version >= vk.VK_MAKE_VERSION(*NEWER_LAYERS) else OLDER_SETTINGS
            for name, value in settings.items():
                os.environ.setdefault(name, value)
            extensions.append("VK_EXT_debug_utils")
        application = vk.VkApplicationInfo(pApplicationName="vkcity", apiVersion=vk.VK_MAKE_VERSION(1, 3, 0))
        info = vk.VkInstanceCreateInfo(
            flags=vk.VK_INSTANCE_CREATE_ENUMERATE_PORTABILITY_BIT_KHR if PORTABILITY in available else 0,
            pApplicationInfo=application,
            ppEnabledLayerNames=[VALIDATION_LAYER] if validate else [],
            ppEnabledExtensionNames=extensions,
        )
        try:
            self.handle: Handle = vk.vkCreateInstance(info, None)
        except vk.VkErrorLayerNotPresent as error:
            raise DeviceError("The validation layer did not load. VK_LOADER_DEBUG=error says why.") from error
        except (vk.VkErrorIncompatibleDriver, vk.VkErrorInitializationFailed) as error:
            raise no_driver() from error
        if validate:
            self._listen()

    def _listen(self) -> None:
        def note(_severity: int, _kind: int, data: Handle, _user: Handle) -> int:
            self.messages.append(vk.ffi.string(data.pMessage).decode(errors="replace"))
            return 0

        self._callback = vk.ffi.callback("PFN_vkDebugUtilsMessengerCallbackEXT", note)
        info = vk.VkDebugUtilsMessengerCreateInfoEXT(
            messageSeverity=vk.VK_DEBUG_UTILS_MESSAGE_SEVERITY_WARNING_BIT_EXT
            | vk.VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT,
            messageType=vk.VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT,
        )
        info.pfnUserCallback = self._callback
        vk.vkGetInstanceProcAddr(self.handle, "vkCreateDebugUtilsMessengerEXT")(self.handle, info, None)


@cache
def open_instance(validate: bool) -> Instance:
    return Instance(validate)
