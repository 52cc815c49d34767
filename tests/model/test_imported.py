import os

import numpy as np
import pytest
import trimesh
from PIL import Image

from tests.gltf_files import SQUARE, GltfFile, saved_mesh
from vkcity.model.colours import vertex_tints
from vkcity.model.imported import load_model
from vkcity.model.material_table import MaterialTable
from vkcity.model.textures import Wrap


def test_a_files_material_becomes_a_row_of_the_table(tmp_path):
    file, table = GltfFile(), MaterialTable()
    texture = {"index": file.texture([[(1, 2, 3)]], sampler=file.add("samplers", wrapT=33071))}
    surface = {"baseColorFactor": [1, 0.216, 0, 0.5], "baseColorTexture": texture, "roughnessFactor": 0.25}
    material = file.add(
        "materials", pbrMetallicRoughness=surface, emissiveFactor=[0, 0.5, 0], doubleSided=True
    )
    file.mesh(material=material, TEXCOORD_0=SQUARE[:, :2] * 3, COLOR_0=SQUARE)
    vertices = load_model(file.save(tmp_path / "sign.glb"), table).part.vertices
    row = table[int(vertices["material"][0])]
    assert (row.colour, row.alpha, row.roughness, row.two_sided) == (0xFF8000, 0.5, 0.25, True)
    assert (row.emission, row.emission_colour) == (0.5, 0x00FF00)
    assert row.colour_texture.picture.pixels.tolist() == [[[1, 2, 3, 255]]]
    assert row.colour_texture.wrap == (Wrap.REPEAT, Wrap.CLAMP)
    assert np.array_equal(vertices["uv"], SQUARE[:, :2] * 3)
    assert (vertex_tints(vertices) & 0xFFFFFF).tolist() == [0, 0xFF0000, 0xFFFF00, 0x00FF00]


def test_levels_fill_the_unit_box_and_last_longer_on_a_larger_copy(tmp_path):
    path = saved_mesh(
        tmp_path / "egg.glb",
        trimesh.creation.icosphere(1).subdivide(),
        scale=[1, 2, 3],
        translation=[5, 0, 0],
    )
    model = load_model(path, MaterialTable())
    assert (*model.size, *model.base) == pytest.approx((2, 4, 6, 5, -2, 0))
    for small, large in zip(model.levels(), model.levels(10), strict=True):
        assert small.meshes is large.meshes and large.until == pytest.approx(10 * small.until)
        assert np.abs(small.meshes.vertices["position"] - (0, 0.5, 0)).max() <= 0.5 + 1e-6
    assert small.until == np.inf and len(small.meshes.indices) <= 36


def test_a_file_is_read_again_only_when_it_or_its_picture_changes(tmp_path):
    file, table, picture = GltfFile(), MaterialTable(), tmp_path / "paint.png"
    texture = {"index": file.add("textures", source=file.add("images", uri=picture.name))}
    file.mesh(material=file.add("materials", pbrMetallicRoughness={"baseColorTexture": texture}))
    path = file.save(tmp_path / "sign.gltf")
    for second, colour in enumerate([(255, 0, 0, 255), (0, 0, 255, 255)]):
        Image.new("RGBA", (1, 1), colour).save(picture)
        os.utime(picture, (second, second))
        assert load_model(path, table).asset is load_model(path, table).asset
        assert tuple(table.rows[-1].colour_texture.picture.pixels[0, 0]) == colour
