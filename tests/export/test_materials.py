"""Materials of the table in an export, as trimesh and Khronos' validator read them."""

import numpy as np
import pytest
import trimesh

from tests.gltf_validator import complaints
from tests.render.materials.samples import CORNER_UVS, UPRIGHT, card, texture
from vkcity.export.assembly import GltfAssembly
from vkcity.formats.gltf import Gltf
from vkcity.model.colours import set_vertex_colours
from vkcity.model.imported import load_model
from vkcity.model.material_table import Material, MaterialTable
from vkcity.model.textures import Wrap

PIXELS = np.random.default_rng(1).integers(0, 256, (3, 6, 5, 4), np.uint8)
LEAF = Material(
    "leaf",
    0x80C040,
    metallic=0.25,
    roughness=0.5,
    emission=4.0,
    emission_colour=0xFF8000,
    clear_coat=0.5,
    clear_coat_roughness=0.25,
    alpha_mode="MASK",
    alpha_cutoff=0.25,
    two_sided=True,
    colour_texture=texture(PIXELS[0], wrap=(Wrap.CLAMP, Wrap.MIRROR)),
    roughness_texture=texture(PIXELS[1, ..., :3], nearest=True),
    emission_texture=texture(PIXELS[2, ..., :3]),
)
GLASS = Material("glass", transmission=1.0, translucency=0.5, colour_texture=texture(PIXELS[1], scale=(2, 3)))


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    gltf, table, path = Gltf(), MaterialTable(), tmp_path_factory.mktemp("cards") / "cards.glb"
    cards = [card(table, each, (0, 0, 0), 1, uvs=3 * CORNER_UVS - 1) for each in (LEAF, GLASS)]
    set_vertex_colours(cards[0].levels[0].meshes.vertices, np.eye(4)[:, :3])
    GltfAssembly(gltf, table).add(cards)
    path.write_bytes(gltf.to_glb())
    return path


def test_the_file_is_valid(path):
    assert not [each for each in complaints(path) if each["code"] != "UNSUPPORTED_EXTENSION"]


def test_another_reader_finds_the_pictures_uvs_and_vertex_colours(path):
    mesh = next(iter(trimesh.load(path, process=False).geometry.values()))
    visual, material = mesh.visual, mesh.visual.material
    assert np.array_equal(mesh.vertices, UPRIGHT)
    assert np.array_equal(visual.uv * (1, -1) + (0, 1), 3 * CORNER_UVS - 1)
    assert np.array_equal(visual.vertex_attributes["color"], np.eye(4)[:, :3])
    assert np.array_equal(material.baseColorTexture, PIXELS[0])
    assert np.array_equal(material.emissiveTexture, PIXELS[2, ..., :3])
    assert (material.alphaMode, material.alphaCutoff, material.doubleSided) == ("MASK", 0.25, True)


def test_it_comes_back_as_the_same_material(path):
    load_model(path, table := MaterialTable())
    assert [row for row in table.rows if row.name == "leaf"] == [LEAF]
