"""Uploads a `MaterialTable`: its rows, and its textures in an atlas of colours and one of other data."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from vkcity.arrays import Records
from vkcity.gpu import transfer
from vkcity.gpu.descriptors import Bindings
from vkcity.gpu.device import Device
from vkcity.gpu.pipelines import Constants
from vkcity.gpu.resources import Buffer, Image, Sampled
from vkcity.model.facade_looks import LOOK_BITS, FacadeLook, slot_of
from vkcity.model.material_table import Material, MaterialTable
from vkcity.model.materials import WINDOWS, Pattern
from vkcity.model.mipmaps import Content
from vkcity.model.textures import Picture, Texture, Wrap
from vkcity.render.materials.atlas import WIDEST_ATLAS, Atlas, AtlasPicture, AtlasPlace
from vkcity.render.materials.layouts import FACADE_LOOK, MATERIAL, TEXTURE_RECORD, Restyled, Sampling, Slot

BLANK = Texture(Picture(np.full((1, 1, 4), 255, np.uint8)))
CONTENTS: dict[Slot, Content] = {
    **dict.fromkeys((Slot.COLOUR, Slot.EMISSION), "colour"),
    **dict.fromkeys((Slot.ROUGHNESS, Slot.OCCLUSION), "data"),
    Slot.NORMAL: "normals",
}
FIELDS = {slot: f"{name.lower()}_texture" for name, slot in Slot.__members__.items()}
FORMATS = {"colour_atlas": "R8G8B8A8_SRGB", "data_atlas": "R8G8B8A8_UNORM"}
WRAPS = {Wrap.REPEAT: 0, Wrap.CLAMP: Sampling.CLAMP_U, Wrap.MIRROR: Sampling.MIRROR_U}

TextureUse = tuple[Texture, AtlasPicture]


class GpuMaterials:
    """The table is uploaded when passes first ask for it, and again after it has grown."""

    def __init__(self, device: Device, table: MaterialTable) -> None:
        self.table, self._device = table, device
        self.page_changes = 0  # How often a page has come to need more of the table.
        widest = min(WIDEST_ATLAS, device.limits.maxImageDimension2D)
        self._atlases = {name: Atlas(widest) for name in FORMATS}
        self._images: dict[str, Image] = {}
        self._buffers: dict[str, Buffer] = {}
        self._uploaded, self._slots = 0, Slot(0)

    @property
    def variant(self) -> tuple[int, int]:
        """Passes that draw or shade must be built again when this changes."""
        return len(self.table.rows), self.page_changes

    @property
    def bindings(self) -> Bindings:
        """What the shaders in `materials/` read."""
        self._refresh()
        return {**self._buffers, **{name: Sampled(image) for name, image in self._images.items()}}

    @property
    def constants(self) -> Constants:
        self._refresh()
        constants = {"TEXTURE_SLOTS": int(self._slots), "RESTYLED": int(self.restyled)}
        return {"OWN_MATERIALS": self.table.has_own, **constants}

    @property
    def restyled(self) -> Restyled:
        return Restyled(sum({*map(_kind_of, self.table.restyled), Restyled.WALLS * bool(self.table.facades)}))

    @property
    def owned_bytes(self) -> int:
        return sum(each.allocation.size for each in (*self._images.values(), *self._buffers.values()))

    def close(self) -> None:
        for each in (*self._images.values(), *self._buffers.values()):
            each.close()

    def _refresh(self) -> None:
        if self._uploaded == len(rows := self.table.rows):
            return
        numbers: dict[TextureUse, int] = {}
        records = np.zeros(len(rows), MATERIAL)
        plain = [name for name in MATERIAL.names or () if name not in (*FIELDS.values(), "spare")]
        records[plain] = [tuple(getattr(row, name) for name in plain) for row in rows]
        for slot, field in FIELDS.items():
            records[field] = [numbers.setdefault(use, len(numbers)) for use in _uses(rows, slot)]
            self._slots |= slot * any(getattr(row, field) for row in rows)
        records["normal_scale"] *= [row.normal_texture is not None for row in rows]
        places = self._pack([picture for _, picture in numbers])
        textures = np.array([_record(own, places[picture]) for own, picture in numbers], TEXTURE_RECORD)
        self._replace_buffer("Materials", records)
        self._replace_buffer("TextureRecords", textures)
        self._replace_buffer("FacadeLooks", _looks(self.table.facades))
        self._uploaded = len(rows)

    def _pack(self, pictures: list[AtlasPicture]) -> dict[AtlasPicture, AtlasPlace]:
        places: dict[AtlasPicture, AtlasPlace] = {}
        for name, atlas in self._atlases.items():
            own = dict.fromkeys(each for each in pictures if (each.content == "colour") == ("colour" in name))
            if own.keys() != atlas.places.keys():
                self._replace_image(name, atlas.pack(own))
            places |= atlas.places
        return places

    def _replace_image(self, name: str, texels: NDArray[np.uint8]) -> None:
        image = Image(self._device, (texels.shape[1], texels.shape[0]), FORMATS[name])
        if name in self._images:
            self._images[name].close()
        self._images[name] = image
        transfer.upload_image(image, texels)

    def _replace_buffer(self, name: str, records: Records) -> None:
        buffer = Buffer(self._device, records.nbytes)
        if name in self._buffers:
            self._buffers[name].close()
        self._buffers[name] = buffer
        transfer.upload(buffer, records)


def _uses(rows: list[Material], slot: Slot) -> Iterator[TextureUse]:
    """Each row's texture in a slot, with the form in which its picture is stored."""
    blank = BLANK, AtlasPicture(BLANK.picture, "colour" if CONTENTS[slot] == "colour" else "data")
    for row in rows:
        if texture := getattr(row, FIELDS[slot]):
            cutoff = min(row.shown_from, 1) if slot is Slot.COLOUR and row.alpha_mode == "MASK" else 0.0
            repeats = texture.wrap[0] is Wrap.REPEAT, texture.wrap[1] is Wrap.REPEAT
            yield texture, AtlasPicture(texture.picture, CONTENTS[slot], cutoff, repeats)
        else:
            yield blank


def _record(texture: Texture, place: AtlasPlace) -> tuple:
    sampling = WRAPS[texture.wrap[0]] | WRAPS[texture.wrap[1]] << 1 | Sampling.NEAREST * texture.nearest
    u_from, v_from = texture.matrix
    return u_from, place.corner, v_from, place.size, sampling, max(place.size).bit_length() - 1, 0


def _kind_of(pattern: Pattern) -> Restyled:
    if pattern in WINDOWS:
        return Restyled.WALLS
    return Restyled.GROUND if pattern >= Pattern.ASPHALT else Restyled.ROOFS


def _looks(facades: dict[int, FacadeLook]) -> Records:
    records = np.zeros(1 << LOOK_BITS if facades else 1, FACADE_LOOK)
    for packed, look in facades.items():
        records[slot_of(packed)] = *look, packed
    return records
