"""A window's images: taken in turn, drawn into by a frame graph, and presented."""

from collections import deque
from collections.abc import Callable, Sequence
from typing import NamedTuple

from vkcity.errors import NoDisplayError
from vkcity.gpu.barriers import Access, prepare
from vkcity.gpu.binding import Handle, check, create, flags, vk
from vkcity.gpu.device import Device
from vkcity.gpu.resources import Image, Size
from vkcity.gpu.schedule import FRAMES_IN_FLIGHT

# As glfwCreateWindowSurface: takes an instance and where to put the surface, and returns a VkResult.
SurfaceMaker = Callable[[Handle, Handle], int]

# Best first. Pictures already hold sRGB values, which the UNORM formats store as they are.
FORMATS = (
    *("B8G8R8A8_UNORM", "R8G8B8A8_UNORM", "A2B10G10R10_UNORM_PACK32", "A2R10G10B10_UNORM_PACK32"),
    *("B8G8R8A8_SRGB", "R8G8B8A8_SRGB"),
)
UNDEFINED_EXTENT = 0xFFFFFFFF  # On Wayland the swapchain gives the window its size.
TIMEOUT_NS = 100_000_000  # For acquiring. A hidden window may get no image, and must answer events.


class WindowImage(Image):
    """An image that belongs to the swapchain, so only its views are ours to free."""

    def __init__(self, device: Device, handle: Handle, size: Size, format: str) -> None:
        self.device, self.handle, self.size, self.format = device, handle, size, format
        self.layers, self.levels, self.is_depth, self.has_stencil = 1, 1, False, False
        self.layout = "UNDEFINED"
        self._views = {}
        # One for each image, because only acquiring it again proves that presenting has finished with it.
        self.drawn = new_semaphore(device)

    def close(self) -> None:
        for view in self._views.values():
            self.device.destroy_later("vkDestroyImageView", view)
        self.device.destroy_later("vkDestroySemaphore", self.drawn)


class AcquireSlot(NamedTuple):
    """A semaphore for acquiring, and the submission that last waited on it."""

    acquired: Handle
    ticket: int = 0


class Swapchain:
    """Each frame: `fit`, `acquire`, submit whatever draws into `current`, and `present`."""

    def __init__(self, device: Device, make_surface: SurfaceMaker, vsync: bool = True) -> None:
        """Without `vsync` the present mode is mailbox, which only Wayland guarantees."""
        self.device = device
        self._mode = vk.VK_PRESENT_MODE_FIFO_KHR if vsync else vk.VK_PRESENT_MODE_MAILBOX_KHR
        self._surface = open_surface(device, make_surface)
        self.format = choose_format(surface_formats(device, self._surface))
        self.images: list[WindowImage] = []  # A new list whenever the swapchain is made again.
        self._handle = vk.ffi.NULL
        self._made_for: Size | None = None  # The window's size. None when the swapchain is out of date.
        self._slots = deque(AcquireSlot(new_semaphore(device)) for _ in range(FRAMES_IN_FLIGHT + 1))
        self._present = vk.VkPresentInfoKHR(
            pWaitSemaphores=[vk.ffi.NULL], pSwapchains=[vk.ffi.NULL], pImageIndices=[0]
        )

    @property
    def current(self) -> WindowImage:
        return self.images[self._present.pImageIndices[0]]

    def fit(self, window: Size) -> Size | None:
        """The images' size for a window of this many pixels, or None while there is nothing to draw on."""
        if window != self._made_for:
            surface = vk.ffi.new("VkSurfaceCapabilitiesKHR*")
            ask = vk.lib.vkGetPhysicalDeviceSurfaceCapabilitiesKHR
            check(ask(self.device.adapter.handle, self._surface, surface), "measuring the window")
            size = choose_extent(surface, window)
            if not all((*size, *window)):
                return None
            self._remake(surface, size)
            self._made_for = window
        return self.current.size

    def acquire(self) -> bool:
        """Take the next image, if there is one. All later submissions wait until it is free."""
        queue, slot = self.device.queue, self._slots[0]
        queue.wait(slot.ticket)
        acquire, index = vk.lib.vkAcquireNextImageKHR, self._present.pImageIndices
        result = acquire(self.device.handle, self._handle, TIMEOUT_NS, slot.acquired, vk.ffi.NULL, index)
        if not self._succeeded(result, "waiting for the window"):
            return False
        self.current.layout = "UNDEFINED"  # Every pixel is drawn again.
        self._slots[0] = AcquireSlot(slot.acquired, queue.submit(lambda _commands: None, wait=slot.acquired))
        self._slots.rotate(-1)
        return True

    def present(self) -> None:
        queue, image = self.device.queue, self.current
        use = Access(image, "ALL_COMMANDS", "", "PRESENT_SRC_KHR")
        queue.submit(lambda commands: prepare(commands, use), signal=image.drawn)
        self._present.pWaitSemaphores[0], self._present.pSwapchains[0] = image.drawn, self._handle
        self._succeeded(vk.lib.vkQueuePresentKHR(queue.handle, vk.ffi.addressof(self._present)), "presenting")

    def close(self) -> None:
        for slot in self._slots:
            self.device.destroy_later("vkDestroySemaphore", slot.acquired)
        self._free_images()
        vk.lib.vkDestroySwapchainKHR(self.device.handle, self._handle, vk.ffi.NULL)
        vk.lib.vkDestroySurfaceKHR(self.device.instance.handle, self._surface, vk.ffi.NULL)

    def _succeeded(self, result: int, doing: str) -> bool:
        """Drivers report a resize as SUBOPTIMAL, which still hands over an image, or as OUT_OF_DATE."""
        if result in (vk.VK_SUBOPTIMAL_KHR, vk.VK_ERROR_OUT_OF_DATE_KHR):
            self._made_for = None
        else:
            check(result, doing)
        return result in (vk.VK_SUCCESS, vk.VK_SUBOPTIMAL_KHR)

    def _remake(self, surface: Handle, size: Size) -> None:
        device, old = self.device, self._handle
        self._free_images()
        wanted = surface.minImageCount + 1
        opaque_or_next = surface.supportedCompositeAlpha & -surface.supportedCompositeAlpha  # The lowest bit.
        info = vk.VkSwapchainCreateInfoKHR(
            surface=self._surface,
            minImageCount=min(wanted, surface.maxImageCount or wanted),
            imageFormat=getattr(vk, f"VK_FORMAT_{self.format}"),
            imageColorSpace=vk.VK_COLOR_SPACE_SRGB_NONLINEAR_KHR,
            imageExtent=vk.VkExtent2D(*size),
            imageArrayLayers=1,
            imageUsage=flags("IMAGE_USAGE", "COLOR_ATTACHMENT"),
            preTransform=surface.currentTransform,
            compositeAlpha=opaque_or_next,
            presentMode=self._mode,
            clipped=True,
            oldSwapchain=old,
        )
        self._handle = create("vkCreateSwapchainKHR", "VkSwapchainKHR", device.handle, info)
        vk.lib.vkDestroySwapchainKHR(device.handle, old, vk.ffi.NULL)
        handles = listed("vkGetSwapchainImagesKHR", "VkImage", device.handle, self._handle)
        self.images = [WindowImage(device, handle, size, self.format) for handle in handles]
        self._present.pImageIndices[0] = 0

    def _free_images(self) -> None:
        # The timeline does not cover presenting, so only an idle queue shows that it is over.
        check(vk.lib.vkQueueWaitIdle(self.device.queue.handle), "waiting for the window")
        while self.images:
            self.images.pop().close()
        self.device.queue.drain()


def open_surface(device: Device, make_surface: SurfaceMaker) -> Handle:
    surface, supported = vk.ffi.new("VkSurfaceKHR*"), vk.ffi.new("VkBool32*")
    if make_surface(device.instance.handle, surface) != vk.VK_SUCCESS:
        raise NoDisplayError("The Vulkan driver cannot draw on this display.")
    ask = vk.lib.vkGetPhysicalDeviceSurfaceSupportKHR
    check(ask(device.adapter.handle, device.queue.family, surface[0], supported), "opening the window")
    if not supported[0]:
        vk.lib.vkDestroySurfaceKHR(device.instance.handle, surface[0], vk.ffi.NULL)
        raise NoDisplayError(f"{device.name} cannot draw on this display; --device picks another device.")
    return surface[0]


def surface_formats(device: Device, surface: Handle) -> list[int]:
    adapter = device.adapter.handle
    pairs = listed("vkGetPhysicalDeviceSurfaceFormatsKHR", "VkSurfaceFormatKHR", adapter, surface)
    return [pair.format for pair in pairs if pair.colorSpace == vk.VK_COLOR_SPACE_SRGB_NONLINEAR_KHR]


def choose_format(offered: Sequence[int]) -> str:
    for name in FORMATS:
        if getattr(vk, f"VK_FORMAT_{name}") in offered:
            return name
    raise NoDisplayError("The display offers no sRGB format of 8 or 10 bits.")


def choose_extent(surface: Handle, window: Size) -> Size:
    current, least, most = surface.currentExtent, surface.minImageExtent, surface.maxImageExtent
    if current.width != UNDEFINED_EXTENT:
        return current.width, current.height
    return min(max(window[0], least.width), most.width), min(max(window[1], least.height), most.height)


def listed(function: str, kind: str, *owners: Handle) -> Handle:
    """The array from a call that is made twice: for the count, and then for the items."""
    ask, count = getattr(vk.lib, function), vk.ffi.new("uint32_t*")
    check(ask(*owners, count, vk.ffi.NULL), f"counting each {kind}")
    items = vk.ffi.new(f"{kind}[]", count[0])
    check(ask(*owners, count, items), f"listing each {kind}")
    return items


def new_semaphore(device: Device) -> Handle:
    return create("vkCreateSemaphore", "VkSemaphore", device.handle, vk.VkSemaphoreCreateInfo())
