"""The manual's examples run as they are written."""

import re
from pathlib import Path

import pytest

from vkcity import load_scene

DOCS = Path(__file__).parents[1] / "docs"
PAGES = (
    "datasets.md",
    "video.md",
    "particles.md",
    "trimming.md",
    "planets.md",
    "marching-cubes.md",
    "terrain.md",
    "python.md",
    "queries.md",
    "scenes.md",
    "maps.md",
    "lights.md",
    "people.md",
    "traffic.md",
    "floor-plans.md",
    "furniture.md",
)


def examples(language):
    fence = re.compile(rf"^```{language}\n(.*?)^```", re.MULTILINE | re.DOTALL)
    return [
        pytest.param(text, id=f"{page}-{number}")
        for page in PAGES
        for number, text in enumerate(fence.findall((DOCS / page).read_text(encoding="utf-8")), start=1)
    ]


@pytest.mark.parametrize("code", examples("python"))
def test_a_python_example_does_something(code, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    exec(code, {})
    assert capsys.readouterr().out or any(tmp_path.iterdir())


@pytest.mark.parametrize("text", examples("toml"))
def test_a_scene_example_loads(text, tmp_path):
    (tmp_path / "example.toml").write_text(text, encoding="utf-8")
    assert load_scene(tmp_path / "example.toml") != load_scene("city")
