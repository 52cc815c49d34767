import numpy as np
import pytest
from PIL import Image

from tests.gltf_files import SQUARE, GltfFile
from tests.maps import real_model
from vkcity.formats.models.reader import read_model

UVS = SQUARE[:, :2]
PICTURE = np.array([[(255, 0, 0, 255), (0, 255, 0, 128)], [(0, 0, 255, 255), (64, 64, 64, 1)]], "u1")


def painted(file, material, **attributes):
    file.mesh(material=file.add("materials", **material), **{"TEXCOORD_0": UVS} | attributes)
    return file


def coloured_by(texture, **use):
    return {"pbrMetallicRoughness": {"baseColorTexture": {"index": texture, **use}}}


def moved(**transform):
    return {"extensions": {"KHR_texture_transform": transform}}


@pytest.mark.parametrize("kind", ["png", "webp"])
def test_a_picture_comes_top_row_first_with_its_sampler(read, kind):
    file = GltfFile("EXT_texture_webp")
    texture = file.texture(
        PICTURE, kind, sampler=file.add("samplers", wrapS=33071, wrapT=33648, magFilter=9728)
    )
    found = read(painted(file, coloured_by(texture))).materials[0].colour_map
    assert np.array_equal(found.pixels, PICTURE)
    assert (found.wrap, found.is_nearest) == (("clamp", "mirror"), True)


def test_sixteen_bit_grey_keeps_its_shade(read):
    file = GltfFile()
    asset = read(painted(file, coloured_by(file.texture(np.full((2, 2), 0x8000, "u2")))))
    assert asset.materials[0].colour_map.pixels[0, 0].tolist() == [128, 128, 128, 255]


def test_a_missing_or_damaged_picture_is_named_and_its_material_stays_plain(read, tmp_path, caplog):
    file = GltfFile("KHR_texture_basisu")
    use = {"index": file.add("textures", source=file.add("images", uri="oak%20veneer.png"))}
    packed = {"index": file.add("textures", extensions={"KHR_texture_basisu": {"source": 0}})}
    surface = {"baseColorTexture": packed, "metallicRoughnessTexture": use}
    painted(file, {"pbrMetallicRoughness": surface, "emissiveTexture": use, "emissiveFactor": [1, 1, 1]})
    (material,) = read(file).materials
    assert (material.colour_map, material.metallic, material.emission) == (None, 0, (0, 0, 0))
    assert "no file 'oak veneer.png'" in caplog.text and "KTX2" in caplog.text
    (tmp_path / "oak veneer.png").write_text("version https://git-lfs.github.com/spec/v1")
    read(file)
    assert "veneer.png' is not a whole PNG, JPEG" in caplog.text


def test_a_picture_is_found_as_windows_would_find_it(read, tmp_path):
    file = GltfFile()
    painted(file, coloured_by(file.add("textures", source=file.add("images", uri="maps\\chêne.tga"))))
    (tmp_path / "Maps").mkdir()
    Image.fromarray(PICTURE).save(tmp_path / "Maps" / "Che\u0302ne.TGA")
    assert np.array_equal(read(file).materials[0].colour_map.pixels, PICTURE)


def test_pictures_are_reduced_where_one_is_too_wide_or_all_are_too_many(read, monkeypatch):
    monkeypatch.setattr("vkcity.formats.models.pictures.KEPT_TEXELS", 1 << 19)
    file = GltfFile()
    for shape in [(2, 8200), *[(256, 256)] * 10]:
        painted(file, coloured_by(file.texture(np.full(shape, 77, "u1"))))
    pictures = [each.colour_map.pixels for each in read(file).materials]
    assert [each.shape[:2] for each in pictures[:2]] == [(1, 4100), (256, 256)]
    assert sum(each[..., 0].size for each in pictures) <= 1 << 19
    assert all((each[..., 0] == 77).all() for each in pictures)


def test_a_transform_that_all_maps_share_goes_into_the_uvs(read):
    """The specification's own example, which shows the picture's lower left quarter, turned."""
    file = GltfFile("KHR_texture_transform")
    use = moved(offset=[0, 1], rotation=np.pi / 2, scale=[0.5, 0.5], texCoord=1)
    stored = file.accessor((UVS * 65535).astype("u2"), normalized=True)
    asset = read(
        painted(file, coloured_by(file.texture(PICTURE), **use), TEXCOORD_0=UVS * 0, TEXCOORD_1=stored)
    )
    assert asset.mesh.uvs == pytest.approx(np.array([(0, 1), (0, 0.5), (0.5, 0.5), (0.5, 1)]), abs=1e-6)
    assert asset.materials[0].colour_map.transform == ((1, 1), 0, (0, 0))


@pytest.mark.parametrize("name", ["blue_control.glb", "blue_transform.glb", "blue_uv16.glb"])
def test_boxes_that_use_the_blue_half_of_a_picture_are_blue(name):
    asset = read_model(real_model(f"../cases/models/{name}"))
    pixels = asset.materials[0].colour_map.pixels
    columns, rows = (asset.mesh.uvs * pixels.shape[1::-1]).astype(int).T
    assert (pixels[rows, columns, :3].argmax(axis=1) == 2).all()


def test_maps_keep_transforms_that_differ_and_those_on_another_set_their_mean(read):
    file = GltfFile()
    texture = file.texture(PICTURE[..., :3])
    maps = {
        "normalTexture": {"index": texture, "scale": 0.5, **moved(scale=[8, 8])},
        "emissiveTexture": {"index": texture, "texCoord": 1},
        "occlusionTexture": {"index": texture, "texCoord": 1},
    }
    asset = read(painted(file, coloured_by(texture, **moved(offset=[0.5, 0])) | maps, TEXCOORD_1=UVS / 2))
    (material,) = asset.materials
    assert np.array_equal(asset.mesh.uvs, UVS)
    assert material.colour_map.transform.offset == (0.5, 0)
    assert (material.normal_map.transform.scale, material.normal_scale) == ((8, 8), 0.5)
    assert material.normal_map.pixels is material.colour_map.pixels
    assert material.emission_map.pixels.ravel() == pytest.approx((80, 80, 80, 255), abs=1)
    assert material.occlusion_map is None


def test_factors_come_from_the_material_and_its_extensions(read):
    extensions = {
        "KHR_materials_emissive_strength": {"emissiveStrength": 8},
        "KHR_materials_clearcoat": {"clearcoatFactor": 0.75, "clearcoatRoughnessFactor": 0.25},
        "KHR_materials_transmission": {"transmissionFactor": 0.5},
    }
    given = {"emissiveFactor": [1, 0.5, 0], "alphaMode": "MASK", "alphaCutoff": 0.3, "doubleSided": True}
    file = painted(GltfFile(*extensions), given | {"extensions": extensions})
    coated, unlit = read(painted(file, {"extensions": {"KHR_materials_unlit": {}}})).materials
    assert coated.emission == (8, 4, 0)
    assert (coated.clear_coat, coated.clear_coat_roughness, coated.transmission) == (0.75, 0.25, 0.5)
    assert (coated.alpha_mode, coated.alpha_cutoff, coated.two_sided) == ("MASK", 0.3, True)
    assert (coated.metallic, unlit.metallic, unlit.roughness) == (1, 0, 1)


def test_specular_and_glossiness_become_metallic_and_roughness(read):
    file, name = GltfFile(), "KHR_materials_pbrSpecularGlossiness"
    plastic = {"diffuseFactor": [0.5, 0.1, 0.1, 1], "specularFactor": [0.04] * 3, "glossinessFactor": 0.75}
    mapped = {  # Red plastic, and gold.
        "diffuseTexture": {"index": file.texture([[(200, 0, 0), (0, 0, 0)]])},
        "specularGlossinessTexture": {"index": file.texture([[(56, 56, 56, 0), (255, 226, 155, 200)]])},
    }
    for given in (plastic, mapped):
        painted(file, {"extensions": {name: given}})
    plain, textured = read(file).materials
    assert (*plain.colour, plain.metallic, plain.roughness) == pytest.approx(
        (0.5, 0.1, 0.1, 1, 0, 0.25), abs=0.01
    )
    assert np.allclose(textured.colour_map.pixels[0], [(200, 0, 0, 255), (255, 226, 155, 255)], atol=2)
    assert np.allclose(textured.metallic_roughness_map.pixels[0, :, 1:3], [(255, 0), (55, 255)], atol=2)


@pytest.mark.parametrize("dtype", ["f4", "u1", "u2"])
@pytest.mark.parametrize("width", [3, 4])
def test_vertex_colours_are_linear_in_any_form(read, dtype, width):
    file, colours = GltfFile(), np.insert(SQUARE * 0.2, 3, 1, axis=1)
    stored = np.rint(colours * np.iinfo(dtype).max) if dtype != "f4" else colours
    file.mesh(COLOR_0=file.accessor(stored[:, :width].astype(dtype), normalized=dtype != "f4"))
    asset = read(file)
    assert asset.mesh.colours == pytest.approx(colours)
    assert asset.materials[0].colour == (1, 1, 1, 1)
