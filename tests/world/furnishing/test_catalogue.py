from pathlib import Path

import numpy as np
import pytest
import shapely
import trimesh

from tests.world.furnishing.samples import footprints, one_room, triangles
from vkcity.errors import InputError
from vkcity.model.instances import Layer
from vkcity.model.materials import Label
from vkcity.world.buildings.rooms import RoomKind
from vkcity.world.furnishing.catalogue import (
    KINDS_BY_BULK,
    MESH_NUMBERS,
    NAMED_KINDS,
    Catalogue,
    object_batches,
)
from vkcity.world.furnishing.floors import furnish
from vkcity.world.furnishing.kinds import PARTS, Kind
from vkcity.world.furnishing.objects import sizes
from vkcity.world.furnishing.palette import PALETTE

CATALOGUE = Catalogue()


def meshes_of(kind):
    """The vertices of its triangles, at each level."""
    for level in CATALOGUE.levels[kind.bulk]:
        first, count, base = level.meshes.table[KINDS_BY_BULK[kind.bulk].index(kind)]
        yield level.meshes.vertices[level.meshes.indices[first : first + count] + base].reshape(-1, 3)


def test_there_are_enough_kinds_and_their_colours_fit_a_byte():
    assert len(NAMED_KINDS) >= 50
    assert len(PALETTE) <= 256


def test_models_fill_their_box_and_stay_in_it_within_their_budgets():
    for kind in Kind:
        near, *_ = levels = list(meshes_of(kind))
        assert kind in PARTS or (np.ptp(near["position"], axis=(0, 1)) > 0.65).all(), kind
        for mesh, budget in zip(levels, (400, 40), strict=False):
            assert 0 < len(mesh) <= budget, kind
            assert np.abs(mesh["position"] - (0, 0.5, 0)).max() <= 0.5 + 1e-5, kind


def test_triangles_wind_as_their_normals_point():
    for kind in Kind:
        for mesh in meshes_of(kind):
            a, b, c = (mesh["position"] * kind.size).transpose(1, 0, 2)
            normals = mesh["normal"][..., :3] / kind.size
            normals /= np.linalg.norm(normals, axis=2, keepdims=True)
            assert ((np.cross(b - a, c - a) * normals.sum(axis=1)).sum(axis=1) > 0).all(), kind


def test_batches_put_objects_where_the_building_is():
    objects = furnish(*one_room(RoomKind.LIVING_ROOM, 5, 6), 1)
    angle, origin = 0.7, np.array([1e6, -2e6])
    floor_y = np.full(len(objects), 12.0)
    batches = object_batches(objects, origin, (np.cos(angle), np.sin(angle)), floor_y, CATALOGUE)
    assert len(batches) <= 3
    assert all(batch.layers == Layer.SOLID for batch in batches)
    assert all((batch.instances["label"] == Label.FURNITURE).all() for batch in batches)
    shapes = triangles(batches)
    assert sorted(shapes) == sorted(objects["id"])
    for instance, plan, size in zip(objects, footprints(objects, 1e-4), sizes(objects), strict=True):
        plan = shapely.affinity.translate(
            shapely.affinity.rotate(plan, angle, (0, 0), use_radians=True), *origin
        )
        x, y, z = shapes[instance["id"]].reshape(-1, 3).T
        assert shapely.contains_xy(plan, x, z).all()
        assert np.abs(y - 12 - instance["position"][1] - size[1] / 2).max() <= size[1] / 2 + 1e-4


def test_calls_share_their_meshes():
    objects = furnish(*one_room(RoomKind.OFFICE, 4, 5), 1)
    first, second = (object_batches(objects, (x, 0), (1, 0), 0, CATALOGUE) for x in (0, 9))
    assert all(a.levels[0].meshes is b.levels[0].meshes for a, b in zip(first, second, strict=True))
    assert object_batches(objects[:0], (0, 0), (1, 0), 0, CATALOGUE) == []


@pytest.fixture
def block(tmp_path):
    trimesh.creation.box(bounds=[(10, 20, 30), (50, 30, 50)]).export(tmp_path / "block.glb")
    return tmp_path / "block.glb"


def test_a_named_model_keeps_its_proportions_in_the_kinds_box(block):
    objects = furnish(*one_room(RoomKind.DINING_ROOM, 5, 6), 1)
    table = objects[objects["kind"] == Kind.DINING_TABLE]
    table["turn"] = 0
    (corners,) = triangles(
        object_batches(table, (0, 0), (1, 0), 0, Catalogue({"Dining table": block}))
    ).values()
    low, extent = corners.min(axis=(0, 1)), np.ptp(corners, axis=(0, 1))
    assert len(corners) == 12
    assert extent == pytest.approx((1.6, 0.4, 0.8), abs=1e-3)
    assert low + extent * (0.5, 0, 0.5) == pytest.approx(table["position"][0], abs=1e-3)


def test_a_named_pendant_hangs_from_the_ceiling(block):
    objects = furnish(*one_room(RoomKind.DINING_ROOM, 4, 5, height=2.7), 1)
    pendant = objects[objects["kind"] == Kind.PENDANT]
    (corners,) = triangles(object_batches(pendant, (0, 0), (1, 0), 0, Catalogue({"pendant": block}))).values()
    assert corners[..., 1].max() == pytest.approx(2.7, abs=1e-3)


def test_a_named_cabinet_is_drawn_without_the_built_in_doors(block):
    objects = furnish(*one_room(RoomKind.BEDROOM, 4, 5), 1)
    drawn = triangles(object_batches(objects, (0, 0), (1, 0), 0, Catalogue({"wardrobe": block})))
    assert len(drawn) < len(objects)
    assert sorted(drawn) == sorted(objects["id"][objects["holder"] != Kind.WARDROBE])


@pytest.mark.parametrize(
    ("name", "advice"), [("soffa", 'Did you mean "sofa"'), ("xyzzy", "The kinds are: armchair")]
)
def test_an_unknown_kind_is_refused(block, name, advice):
    with pytest.raises(InputError, match=advice):
        Catalogue({name: block})


def test_the_manual_names_every_kind():
    manual = (Path(__file__).parents[3] / "docs" / "models.md").read_text(encoding="utf-8")
    assert not [name for name in NAMED_KINDS if f"`{name}`" not in manual]
    assert f"{len(NAMED_KINDS)} kinds" in manual


def test_a_detailed_model_gets_more_levels_and_the_built_in_ones_stay(tmp_path):
    trimesh.creation.icosphere(4).export(tmp_path / "ball.glb")
    levels = Catalogue({"sofa": tmp_path / "ball.glb"}).levels[Kind.SOFA.bulk]
    sofa, usual = MESH_NUMBERS[Kind.SOFA], CATALOGUE.levels[Kind.SOFA.bulk]
    counts = [level.meshes.table["index_count"] for level in levels]
    assert counts[0][sofa] == 3 * 5120 and counts[-1][sofa] < 3 * 100 and len(levels) > 4
    for level, own in zip(levels, counts, strict=True):
        expected = usual[level.until > usual[0].until].meshes.table["index_count"]
        assert np.array_equal(np.delete(own, sofa), np.delete(expected, sofa))
