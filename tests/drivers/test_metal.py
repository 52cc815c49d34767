"""MoltenVK hands every shader to SPIRV-Cross, and Metal has few slots for each kind of binding."""

import subprocess
from collections import Counter

import pytest

from vkcity.gpu import portability
from vkcity.gpu.adapters import LEAST_LIMITS
from vkcity.gpu.binding import vk
from vkcity.gpu.spirv import reflect
from vkcity.gpu.traits import GPU
from vkcity.render.programs import load_shaders

SHADERS = load_shaders().for_traits(GPU)
METAL_SLOTS = {
    "COMBINED_IMAGE_SAMPLER": 16,
    "STORAGE_IMAGE": 8,
    "UNIFORM_BUFFER": 12,
    "UNIFORM_TEXEL_BUFFER": 0,
}


def test_every_shader_translates_to_metal_and_fits_its_slots():
    for name in SHADERS.names():
        command = ["spirv-cross", "-", "--msl", "--msl-version", "20300"]
        result = subprocess.run(command, input=SHADERS.spirv(name), capture_output=True)
        assert b"main0" in result.stdout, (name, result.stderr)
        kinds = Counter(binding.kind for binding in reflect(SHADERS.spirv(name)).bindings.values())
        assert kinds <= Counter(
            METAL_SLOTS, STORAGE_BUFFER=LEAST_LIMITS["maxPerStageDescriptorStorageBuffers"]
        )


@pytest.mark.parametrize(("supported", "missing"), [(range(15), []), ([9], ["mutableComparisonSamplers"])])
def test_portability_features_are_read_at_the_specification_s_offsets(monkeypatch, supported, missing):
    class Driver:
        def vkGetPhysicalDeviceFeatures2(self, _adapter, head):
            words = vk.ffi.cast("uint32_t*", head.pNext)
            assert words[0] == 1000163000
            for number in supported:
                words[4 + number] = 1

    monkeypatch.setattr(vk, "lib", Driver())
    monkeypatch.setattr(portability, "device_extensions", lambda _adapter: {portability.EXTENSION})
    assert portability.missing_features(None) == missing
