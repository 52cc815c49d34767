"""Compute and graphics pipelines, made once for each description."""

import os
import struct
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from vkcity.gpu.binding import Handle, check, flags, vk
from vkcity.gpu.device import Device
from vkcity.gpu.glsl import vertex_format
from vkcity.gpu.spirv import Module, reflect

PUSH_BYTES = 128  # The smallest limit on push constants that Vulkan allows.
# Source and destination factors for colour. Alpha blends the same way.
BLENDS = {"add": ("ONE", "ONE"), "premultiplied": ("ONE", "ONE_MINUS_SRC_ALPHA")}
COMPILERS = ThreadPoolExecutor(os.cpu_count(), "pipelines")  # Python goes on while the driver compiles.

Code = Mapping[str, bytes]  # SPIR-V by stage.
Constants = Mapping[str, bool | int | float]


class Stream(NamedTuple):
    """A vertex buffer's records. Their fields take locations in order, as `glsl.inputs` declares them."""

    dtype: np.dtype
    per_instance: bool = False


class Stencil(NamedTuple):
    """One face's stencil state, in Vulkan's names."""

    compare: str
    reference: int
    on_fail: str = "KEEP"
    on_pass: str = "KEEP"


@dataclass(frozen=True)
class Raster:
    """Fixed-function state. Depth is reversed: nearer is greater."""

    streams: tuple[Stream, ...] = ()
    cull: Literal["NONE", "BACK", "FRONT"] = "NONE"
    depth_test: str | None = None  # A VkCompareOp.
    depth_write: bool = False
    depth_clamp: bool = False
    depth_bias: tuple[float, float] = (0.0, 0.0)  # Constant and slope.
    blend: Literal["add", "premultiplied"] | None = None
    stencil: tuple[Stencil, Stencil] | None = None  # Front and back.


class Formats(NamedTuple):
    colors: tuple[str, ...]
    depth: str


PLAIN = Raster()
NO_TARGETS = Formats((), "UNDEFINED")


class DescriptorSlot(NamedTuple):
    """A binding of the pipeline's one descriptor set, numbered by its place in `Pipeline.slots`."""

    kind: str
    writable: bool
    stages: tuple[str, ...]


class Pipeline:
    """A compute pipeline if its only stage is "COMPUTE", and otherwise a graphics pipeline."""

    def __init__(
        self, device: Device, code: Code, constants: Constants, raster: Raster, formats: Formats
    ) -> None:
        modules = {stage: reflect(words) for stage, words in code.items()}
        self.slots = gather_slots(modules)
        self.stage_flags = flags("SHADER_STAGE", " ".join(code))
        self._make_layouts(device)
        numbers = {name: number for number, name in enumerate(self.slots)}
        stages = [stage_info(device, stage, module, numbers, constants) for stage, module in modules.items()]
        if "COMPUTE" in code:
            self.bind_point, make = vk.VK_PIPELINE_BIND_POINT_COMPUTE, vk.lib.vkCreateComputePipelines
            info = vk.VkComputePipelineCreateInfo(stage=stages[0], layout=self.layout)
        else:
            self.bind_point, make = vk.VK_PIPELINE_BIND_POINT_GRAPHICS, vk.lib.vkCreateGraphicsPipelines
            info = graphics_info(stages, self.layout, raster, formats)
        self._handle = COMPILERS.submit(compile_pipeline, device, make, info, stages)

    def bind(self, commands: Handle) -> None:
        """Record the bind, after waiting for the driver to finish compiling the pipeline."""
        vk.lib.vkCmdBindPipeline(commands, self.bind_point, self._handle.result())

    def _make_layouts(self, device: Device) -> None:
        bindings = [
            vk.VkDescriptorSetLayoutBinding(
                binding=number,
                descriptorType=getattr(vk, f"VK_DESCRIPTOR_TYPE_{slot.kind}"),
                descriptorCount=1,
                stageFlags=flags("SHADER_STAGE", " ".join(slot.stages)),
            )
            for number, slot in enumerate(self.slots.values())
        ]
        set_info = vk.VkDescriptorSetLayoutCreateInfo(pBindings=bindings)
        self.set_layout = vk.vkCreateDescriptorSetLayout(device.handle, set_info, None)
        push = vk.VkPushConstantRange(self.stage_flags, 0, PUSH_BYTES)
        info = vk.VkPipelineLayoutCreateInfo(pSetLayouts=[self.set_layout], pPushConstantRanges=[push])
        self.layout = vk.vkCreatePipelineLayout(device.handle, info, None)


def compile_pipeline(device: Device, make: Callable[..., int], info: Handle, stages: list[Handle]) -> Handle:
    made = vk.ffi.new("VkPipeline*")
    result = make(device.handle, vk.ffi.NULL, 1, vk.ffi.addressof(info), vk.ffi.NULL, made)
    for stage in stages:
        vk.vkDestroyShaderModule(device.handle, stage.module, None)
    check(result, "making a pipeline")
    return made[0]


def pipeline(
    device: Device, code: Code, constants: Constants, raster: Raster = PLAIN, formats: Formats = NO_TARGETS
) -> Pipeline:
    """The device's pipeline for these. Constants that no stage declares make no new one."""
    declared = {name for words in code.values() for name in reflect(words).constants}
    key = (
        tuple(code.items()),
        frozenset(each for each in constants.items() if each[0] in declared),
        raster,
        formats,
    )
    if key not in device.shared:
        device.shared[key] = Pipeline(device, code, constants, raster, formats)
    return device.shared[key]


def gather_slots(modules: Mapping[str, Module]) -> dict[str, DescriptorSlot]:
    slots: dict[str, DescriptorSlot] = {}
    for stage, module in modules.items():
        for name, binding in module.bindings.items():
            _, writable, stages = slots.get(name, (binding.kind, False, ()))
            slots[name] = DescriptorSlot(binding.kind, writable or binding.writable, (*stages, stage))
    return slots


def stage_info(
    device: Device, stage: str, module: Module, numbers: Mapping[str, int], constants: Constants
) -> Handle:
    code = module.renumbered(numbers)
    used = {module.constants[name]: value for name, value in constants.items() if name in module.constants}
    data = b"".join(struct.pack("f" if isinstance(value, float) else "I", value) for value in used.values())
    entries = [vk.VkSpecializationMapEntry(number, 4 * at, 4) for at, number in enumerate(used)]
    values = vk.VkSpecializationInfo(pMapEntries=entries, dataSize=len(data), pData=vk.ffi.from_buffer(data))
    source = vk.VkShaderModuleCreateInfo(codeSize=len(code), pCode=code)
    return vk.VkPipelineShaderStageCreateInfo(
        stage=flags("SHADER_STAGE", stage),
        module=vk.vkCreateShaderModule(device.handle, source, None),
        pName="main",
        pSpecializationInfo=values if used else None,
    )


def graphics_info(stages: list[Handle], layout: Handle, raster: Raster, formats: Formats) -> Handle:
    depth_format = getattr(vk, f"VK_FORMAT_{formats.depth}")
    triangles, one_sample = vk.VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST, vk.VK_SAMPLE_COUNT_1_BIT
    return vk.VkGraphicsPipelineCreateInfo(
        pNext=vk.VkPipelineRenderingCreateInfo(
            pColorAttachmentFormats=[getattr(vk, f"VK_FORMAT_{name}") for name in formats.colors],
            depthAttachmentFormat=depth_format,
            stencilAttachmentFormat=depth_format if "S8" in formats.depth else 0,
        ),
        pStages=stages,
        pVertexInputState=vertex_input(raster.streams),
        pInputAssemblyState=vk.VkPipelineInputAssemblyStateCreateInfo(topology=triangles),
        pViewportState=vk.VkPipelineViewportStateCreateInfo(viewportCount=1, scissorCount=1),
        pRasterizationState=vk.VkPipelineRasterizationStateCreateInfo(
            depthClampEnable=raster.depth_clamp,
            cullMode=0 if raster.cull == "NONE" else flags("CULL_MODE", raster.cull),
            frontFace=vk.VK_FRONT_FACE_COUNTER_CLOCKWISE,
            depthBiasEnable=any(raster.depth_bias),
            depthBiasConstantFactor=raster.depth_bias[0],
            depthBiasSlopeFactor=raster.depth_bias[1],
            lineWidth=1.0,
        ),
        pMultisampleState=vk.VkPipelineMultisampleStateCreateInfo(rasterizationSamples=one_sample),
        pDepthStencilState=depth_stencil(raster),
        pColorBlendState=vk.VkPipelineColorBlendStateCreateInfo(
            pAttachments=[blending(raster, name, has_fragments=len(stages) > 1) for name in formats.colors]
        ),
        pDynamicState=vk.VkPipelineDynamicStateCreateInfo(
            pDynamicStates=[vk.VK_DYNAMIC_STATE_VIEWPORT, vk.VK_DYNAMIC_STATE_SCISSOR]
        ),
        layout=layout,
    )


def vertex_input(streams: Sequence[Stream]) -> Handle:
    bindings = []
    attributes: list[Handle] = []
    for binding, (dtype, per_instance) in enumerate(streams):
        bindings.append(vk.VkVertexInputBindingDescription(binding, dtype.itemsize, int(per_instance)))
        for field, offset, *_ in (dtype.fields or {}).values():
            format = getattr(vk, f"VK_FORMAT_{vertex_format(field)}")
            attributes.append(vk.VkVertexInputAttributeDescription(len(attributes), binding, format, offset))
    return vk.VkPipelineVertexInputStateCreateInfo(
        pVertexBindingDescriptions=bindings, pVertexAttributeDescriptions=attributes
    )


def depth_stencil(raster: Raster) -> Handle:
    faces = {
        side: vk.VkStencilOpState(
            failOp=getattr(vk, f"VK_STENCIL_OP_{face.on_fail}"),
            passOp=getattr(vk, f"VK_STENCIL_OP_{face.on_pass}"),
            compareOp=getattr(vk, f"VK_COMPARE_OP_{face.compare}"),
            compareMask=0xFF,
            writeMask=0xFF,
            reference=face.reference,
        )
        for side, face in zip(("front", "back"), raster.stencil or (), strict=False)
    }
    return vk.VkPipelineDepthStencilStateCreateInfo(
        depthTestEnable=raster.depth_test is not None,
        depthWriteEnable=raster.depth_write,
        depthCompareOp=getattr(vk, f"VK_COMPARE_OP_{raster.depth_test or 'ALWAYS'}"),
        stencilTestEnable=bool(faces),
        **faces,
    )


def blending(raster: Raster, format: str, has_fragments: bool) -> Handle:
    """With no fragment shader the colours are undefined, so none is written. Integers never blend."""
    source, target = (getattr(vk, f"VK_BLEND_FACTOR_{name}") for name in BLENDS[raster.blend or "add"])
    return vk.VkPipelineColorBlendAttachmentState(
        blendEnable=raster.blend is not None and not format.endswith("UINT"),
        srcColorBlendFactor=source,
        dstColorBlendFactor=target,
        srcAlphaBlendFactor=source,
        dstAlphaBlendFactor=target,
        colorWriteMask=flags("COLOR_COMPONENT", "R G B A") * has_fragments,
    )
