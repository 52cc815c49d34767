"""The Vulkan layer: device, memory, shaders, pipelines, frame graph, swapchain and timers."""
