import os

import numpy as np
import pytest

from vkcity import Renderer, World, load_scene
from vkcity.formats import cache
from vkcity.formats.cache import Cache, cached, caching


@pytest.fixture
def source(tmp_path):
    (folder := tmp_path / "source" / "inner").mkdir(parents=True)
    (folder / "a.py").write_text("one")
    return folder.parent


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "cache"


def test_a_result_lasts_until_its_key_or_the_source_changes(folder, source):
    assert Cache(folder, source).recall("a", lambda: 1) == 1
    assert Cache(folder, source).recall("a", lambda: 2) == 1
    assert Cache(folder, source).recall("b", lambda: 3) == 3
    (source / "inner" / "a.py").write_text("another")
    assert Cache(folder, source).recall("a", lambda: 4) == 4
    assert cached("a", lambda: 5) == 5


def test_nothing_is_kept_from_a_run_during_which_the_source_changed(folder, source):
    running = Cache(folder, source)
    (source / "b.py").write_text("new")
    assert running.recall("a", lambda: 1) == 1
    assert not folder.exists()


def test_a_damaged_file_or_an_unusable_folder_is_no_error(folder, source):
    Cache(folder, source).recall("a", lambda: list(range(100)))
    (path,) = folder.iterdir()
    path.write_bytes(path.read_bytes()[:20])
    assert [Cache(folder, source).recall("a", lambda n=n: n) for n in (2, 3)] == [2, 2]
    assert Cache(path / "under a file", source).recall("a", lambda: 4) == 4


def test_the_files_longest_unused_go_first(folder, source, monkeypatch):
    monkeypatch.setattr(cache, "MOST_BYTES", 2500)
    monkeypatch.setattr(cache, "LARGEST_FILE", 1500)
    kept = Cache(folder, source)
    for key in "abac":
        for path in folder.glob("*"):
            os.utime(path, (path.stat().st_mtime - 10,) * 2)
        kept.recall(key, lambda: bytes(1000))
    kept.recall("large", lambda: bytes(2000))
    assert len(list(folder.iterdir())) == 2
    assert [len(kept.recall(key, bytes)) for key in ("a", "c", "b", "large")] == [1000, 1000, 0, 0]


def test_a_recalled_city_is_the_same_at_another_hour(folder, source, monkeypatch):
    def street(scene):
        with Renderer(scene, (128, 72)) as renderer:
            frame = renderer.render(renderer.view("street"), time=3.0)
            return frame.color, frame.instance, renderer.agents("person")

    town = {"city.buildings": 150, "city.hills": False, "interiors.radius": 0, "render.shading": "flat"}
    with caching(Cache(folder, source)):
        street(load_scene("city", town | {"sky.hour": 22}))
        assert len(World(load_scene("city", town | {"city.buildings": 40})).buildings) == 40
        with monkeypatch.context() as patch:
            for name in (
                "world.architecture.batches",
                "world.architecture.from_lots",
                "sim.outdoors.plan_outdoors",
            ):
                patch.setattr(f"vkcity.{name}", lambda *_: pytest.fail("made again"))
            recalled = street(load_scene("city", town))
    assert all(map(np.array_equal, recalled, street(load_scene("city", town))))
