import pytest

from vkcity.errors import DeviceError, InputError
from vkcity.gpu.adapters import Adapter, choose_adapter
from vkcity.gpu.device import open_device

TABLE = [
    ("llvmpipe (LLVM 15.0.6, 256 bits)", "cpu", 128, ()),
    ("Intel UHD Graphics 770", "integrated", 32, ()),
    ("NVIDIA GeForce RTX 3060", "discrete", 12, ()),
    ("NVIDIA GeForce RTX 4090", "discrete", 24, ()),
    ("Old Workstation Card", "discrete", 48, ("Vulkan 1.3",)),
]
ADAPTERS = [
    Adapter(index, name, kind, "1.3.0", "driver", gibibytes << 30, missing)
    for index, (name, kind, gibibytes, missing) in enumerate(TABLE)
]


def test_the_largest_usable_discrete_device_comes_first_and_a_cpu_driver_last():
    assert [choose_adapter(ADAPTERS[:count]).index for count in range(1, 6)] == [0, 1, 2, 3, 3]


@pytest.mark.parametrize(("wanted", "index"), [(0, 0), ("1", 1), (" INTEL ", 1), ("3060", 2), ("nvidia", 3)])
def test_a_device_is_named_by_index_or_by_part_of_its_name(wanted, index):
    assert choose_adapter(ADAPTERS, wanted).index == index


@pytest.mark.parametrize("wanted", [7, -1, "", "radeon"])
def test_a_name_that_matches_nothing_lists_the_devices(wanted):
    with pytest.raises(InputError, match="2: NVIDIA GeForce RTX 3060"):
        choose_adapter(ADAPTERS, wanted)


def test_an_unusable_device_says_what_it_lacks():
    with pytest.raises(DeviceError, match=r"Old Workstation Card lacks Vulkan 1\.3"):
        choose_adapter(ADAPTERS, "old")


def test_a_process_shares_one_device(device):
    assert open_device(device.adapter.index) is open_device(device.name) is device
