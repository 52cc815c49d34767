"""Binds a pass's declared reads and writes to the names in its shaders."""

from collections.abc import Mapping

from numpy.typing import NDArray

from vkcity.errors import ShaderError
from vkcity.gpu.barriers import Access
from vkcity.gpu.binding import WHOLE_SIZE, Handle, vk
from vkcity.gpu.device import Device
from vkcity.gpu.passes import Pass
from vkcity.gpu.pipelines import DescriptorSlot, Pipeline
from vkcity.gpu.resources import Buffer, Image, Sampled, sampler

Bindings = Mapping[str, Buffer | Image | Sampled]

READS = {
    "UNIFORM_BUFFER": "UNIFORM_READ",
    "STORAGE_BUFFER": "SHADER_READ",
    "UNIFORM_TEXEL_BUFFER": "SHADER_READ",
    "STORAGE_TEXEL_BUFFER": "SHADER_READ",
    "STORAGE_IMAGE": "SHADER_READ",
    "COMBINED_IMAGE_SAMPLER": "SHADER_READ",
}
LAYOUTS = {"STORAGE_IMAGE": "GENERAL", "COMBINED_IMAGE_SAMPLER": "SHADER_READ_ONLY_OPTIMAL"}
SETS_IN_A_POOL = 32
MOST_BINDINGS = 16  # Of one kind, on average, in a set.


class Descriptors:
    """The descriptor sets of one graph."""

    def __init__(self, device: Device) -> None:
        self._device = device
        self._pools: list[Handle] = []
        self._count = 0

    def bind(
        self, step: Pass, pipeline: Pipeline, reads: Bindings, writes: Bindings, push: NDArray | None
    ) -> None:
        """Add calls that bind the pipeline, its descriptors and `push`, which is read at each recording."""
        step.calls.append((pipeline.bind, ()))
        if push is not None:
            step.pushes.append(push)
            data = vk.ffi.from_buffer(push)
            step.call("vkCmdPushConstants", pipeline.layout, pipeline.stage_flags, 0, push.nbytes, data)
        if not pipeline.slots:
            return
        sets = self._allocate(pipeline)
        updates = []
        for number, (name, slot) in enumerate(pipeline.slots.items()):
            offered = writes if slot.writable else {**reads, **writes}
            if name not in offered:
                verb = "writes" if slot.writable else "reads"
                raise ShaderError(
                    f"A shader of the pass '{step.name}' {verb} '{name}', which the pass does not declare"
                )
            updates.append(self._describe(step, slot, offered[name], dstSet=sets[0], dstBinding=number))
        vk.vkUpdateDescriptorSets(self._device.handle, len(updates), updates, 0, None)
        step.call("vkCmdBindDescriptorSets", pipeline.bind_point, pipeline.layout, 0, 1, sets, 0, vk.ffi.NULL)

    def _describe(
        self, step: Pass, slot: DescriptorSlot, bound: Buffer | Image | Sampled, **place: Handle
    ) -> Handle:
        stages = " ".join(f"{stage}_SHADER" for stage in slot.stages)
        accesses = READS[slot.kind] + " SHADER_WRITE" * slot.writable
        if isinstance(bound, Buffer):
            step.uses.append(Access(bound, stages, accesses))
            if slot.kind.endswith("TEXEL_BUFFER"):
                place["pTexelBufferView"] = [bound.texel_view()]
            else:
                place["pBufferInfo"] = [vk.VkDescriptorBufferInfo(bound.handle, 0, WHOLE_SIZE)]
        else:
            image, filter = bound if isinstance(bound, Sampled) else Sampled(bound, "nearest")
            step.uses.append(Access(image, stages, accesses, LAYOUTS[slot.kind]))
            layout = getattr(vk, f"VK_IMAGE_LAYOUT_{LAYOUTS[slot.kind]}")
            info = vk.VkDescriptorImageInfo(sampler(self._device, filter), image.view(), layout)
            place["pImageInfo"] = [info]
        kind = getattr(vk, f"VK_DESCRIPTOR_TYPE_{slot.kind}")
        return vk.VkWriteDescriptorSet(descriptorCount=1, descriptorType=kind, **place)

    def _allocate(self, pipeline: Pipeline) -> Handle:
        if self._count % SETS_IN_A_POOL == 0:
            kinds = (getattr(vk, f"VK_DESCRIPTOR_TYPE_{kind}") for kind in READS)
            sizes = [vk.VkDescriptorPoolSize(kind, SETS_IN_A_POOL * MOST_BINDINGS) for kind in kinds]
            info = vk.VkDescriptorPoolCreateInfo(maxSets=SETS_IN_A_POOL, pPoolSizes=sizes)
            self._pools.append(vk.vkCreateDescriptorPool(self._device.handle, info, None))
        self._count += 1
        pool = self._pools[-1]
        info = vk.VkDescriptorSetAllocateInfo(descriptorPool=pool, pSetLayouts=[pipeline.set_layout])
        return vk.vkAllocateDescriptorSets(self._device.handle, info)

    def close(self) -> None:
        for pool in self._pools:
            self._device.destroy_later("vkDestroyDescriptorPool", pool)
