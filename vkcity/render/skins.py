"""The skins of a page's meshes on the GPU: their influences, and their clips' matrices."""

from collections import Counter
from typing import NamedTuple

import numpy as np

from vkcity.arrays import Records
from vkcity.gpu.device import Device
from vkcity.gpu.pool import Pool
from vkcity.gpu.resources import Buffer
from vkcity.model.skins import BONE, INFLUENCE, Skin, influence_numbers, is_skinned, skinned_offsets

SKIN_BINDINGS = ("Influences", "Bones")


class StoredSkin(NamedTuple):
    """The first record and the count, in each pool."""

    influences: tuple[int, int]
    matrices: tuple[int, int]


class SkinStore:
    """A skin that several meshes or levels of detail use is stored once."""

    def __init__(self, device: Device) -> None:
        self._influences, self._matrices = Pool(device, INFLUENCE), Pool(device, BONE)
        self._stored: dict[Skin, StoredSkin] = {}
        self._users: Counter[Skin] = Counter()

    @property
    def buffers(self) -> tuple[Buffer, Buffer]:
        """In the order of SKIN_BINDINGS."""
        return self._influences.buffer, self._matrices.buffer

    def hold(self, skin: Skin, vertices: Records) -> Records:
        """Store a skin if it is new. Returns the vertices, with their influences numbered as here."""
        if skin not in self._stored:
            matrices, influences = np.concatenate(skin.clips, dtype=np.float32), skin.influences.copy()
            records = np.ascontiguousarray(matrices).reshape(-1).view(BONE)
            influences["first_matrix"] = first_matrix = self._matrices.add(records)
            runs = (self._influences.add(influences), len(influences)), (first_matrix, len(records))
            self._stored[skin] = StoredSkin(*runs)
        self._users[skin] += 1
        vertices, skinned = vertices.copy(), is_skinned(vertices)
        numbers = influence_numbers(vertices[skinned]) + self._stored[skin].influences[0]
        vertices["offset"][skinned] = skinned_offsets(numbers)
        return vertices

    def release(self, skin: Skin) -> None:
        self._users[skin] -= 1
        if not self._users[skin]:
            del self._users[skin]
            stored = self._stored.pop(skin)
            self._influences.remove(*stored.influences)
            self._matrices.remove(*stored.matrices)
