"""A model's arrays: interleaved, sparse, quantised or compressed."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from vkcity.formats.models.asset import Singles
from vkcity.formats.models.document import AccessorEntry, DracoEntry, entry
from vkcity.formats.models.files import GltfContainer
from vkcity.formats.models.limits import MOST_TRIANGLES, MOST_UNPACKED_BYTES, check_limit

DTYPES = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT4": 16}


class Accessors:
    """Decodes each buffer, view and accessor once, when it is first needed."""

    def __init__(self, files: GltfContainer) -> None:
        self.files, self.document, self.faults, self._unpacked = files, files.document, files.faults, 0
        self._buffer, self.view, self._array = cache(self._load), cache(self._slice), cache(self._decode)

    def entry(self, index: int) -> AccessorEntry:
        return entry(self.document.accessors, index, "accessor")

    def array(self, index: int, what: str, *widths: int) -> NDArray:
        """N x W, where W must be one of `widths`: float32, or integers if they are stored unnormalised."""
        kind = self.entry(index).type
        if WIDTHS.get(kind) not in widths:
            raise ValueError(f"accessor {index} is a {kind}, which {what} cannot be.")
        return self._array(index)

    def floats(self, index: int, what: str, *widths: int) -> Singles:
        values = self.array(index, what, *widths).astype(np.float32, copy=False)
        if not np.isfinite(values).all():
            raise ValueError(f"accessor {index} has values of {what} that are not numbers.")
        return values

    def draco(self, packed: DracoEntry, accessors: dict[str, int]) -> tuple[NDArray, dict[str, NDArray]]:
        """A compressed primitive's triangles, and its attributes as `array` would give them."""
        try:
            import DracoPy
        except ImportError:
            raise ValueError("its Draco compression needs: pip install 'vkcity[models]'.") from None
        data = bytes(self.view(packed.buffer_view))
        try:
            mesh = DracoPy.decode(data)
            triangles = np.asarray(mesh.faces).reshape(-1, 3)
            stored = {each["unique_id"]: each["data"] for each in mesh.attributes}
            arrays = {name: stored[number] for name, number in packed.attributes.items()}
        except Exception as error:  # DracoPy's errors have no common type.
            raise ValueError(f"the Draco data in buffer view {packed.buffer_view} is damaged.") from error
        check_limit(len(triangles), MOST_TRIANGLES, "triangles")
        self.count_unpacked(triangles.nbytes + sum(array.nbytes for array in arrays.values()))
        return triangles, {
            name: _dequantised(array, self.entry(accessors[name]).normalized)
            for name, array in arrays.items()
            if name in accessors
        }

    def count_unpacked(self, size: int) -> None:
        """A small file may name the same bytes, or zeros, any number of times."""
        self._unpacked += size
        check_limit(self._unpacked >> 20, MOST_UNPACKED_BYTES >> 20, "MiB or more of unpacked data")

    def _load(self, index: int) -> memoryview:
        if uri := entry(self.document.buffers, index, "buffer").uri:
            data = self.files.read(uri)
            self.count_unpacked(len(data))
            return memoryview(data)
        if index or self.files.binary_chunk is None:
            raise ValueError(f"buffer {index} has no data.")
        return self.files.binary_chunk

    def _slice(self, index: int) -> memoryview:
        view = entry(self.document.buffer_views, index, "buffer view")
        data = self._buffer(view.buffer)[view.byte_offset : view.byte_offset + view.byte_length]
        if len(data) < view.byte_length:
            raise ValueError(f"buffer view {index} passes the end of its buffer, which may be cut short.")
        return data

    def _decode(self, index: int) -> NDArray:
        accessor = self.entry(index)
        component, width = accessor.component_type, WIDTHS[accessor.type]
        self.count_unpacked(4 * accessor.count * width)
        if accessor.buffer_view is None:
            values = np.zeros((accessor.count, width), DTYPES[component])
        else:
            values = self._rows(accessor.buffer_view, accessor.byte_offset, component, accessor.count, width)
        if sparse := accessor.sparse:
            places, changes = sparse.indices, sparse.values
            self.count_unpacked(4 * sparse.count * width)
            rows = self._rows(places.buffer_view, places.byte_offset, places.component_type, sparse.count, 1)
            if rows.max(initial=0) >= accessor.count:
                raise ValueError(f"accessor {index} has sparse values past its end.")
            values[rows[:, 0]] = self._rows(
                changes.buffer_view, changes.byte_offset, component, sparse.count, width
            )
        return _dequantised(values, accessor.normalized)

    def _rows(self, view: int, offset: int, component: int, count: int, width: int) -> NDArray:
        data, dtype = self.view(view), np.dtype(DTYPES[component])
        size = dtype.itemsize * width
        stride = self.document.buffer_views[view].byte_stride or size
        if offset + stride * (count - 1) + size > len(data):
            raise ValueError(f"an accessor passes the end of buffer view {view}.")
        return np.ndarray((count, width), dtype, data, offset, (stride, dtype.itemsize)).copy()


def _dequantised(values: NDArray, normalized: bool) -> NDArray:
    if not normalized or values.dtype.kind == "f":
        return values
    return np.maximum(values.astype(np.float32) / np.iinfo(values.dtype).max, -1)
