"""The manual's examples run as they are written, and its links lead somewhere."""

import re
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from vkcity import load_scene

ROOT = Path(__file__).parents[1]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")])
FENCE = re.compile(r"^```(\w*)\n(.*?)^```", re.MULTILINE | re.DOTALL)


def name(page):
    return page.relative_to(ROOT).as_posix()


def examples(language):
    """A fragment that cannot run by itself is fenced as `py`."""
    return [
        pytest.param(text, id=f"{name(page)}-{number}")
        for page in PAGES
        for number, (fenced_as, text) in enumerate(FENCE.findall(page.read_text(encoding="utf-8")), start=1)
        if fenced_as == language
    ]


def prose(page):
    return FENCE.sub("", page.read_text(encoding="utf-8"))


def anchors(page):
    """As GitHub makes them from headings."""
    headings = re.findall(r"^#+ (.+)$", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links(page):
    """The file and the anchor of each relative link."""
    parts = map(urlsplit, re.findall(r"\]\(([^)\s]+)\)", prose(page)))
    return [((page.parent / (to.path or page.name)).resolve(), to.fragment) for to in parts if not to.scheme]


@pytest.mark.parametrize("code", examples("python"))
def test_a_python_example_does_something(code, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    exec(code, {})
    assert capsys.readouterr().out or any(tmp_path.iterdir())


@pytest.mark.parametrize("text", examples("toml"))
def test_a_scene_example_loads(text, tmp_path):
    (tmp_path / "example.toml").write_text(text, encoding="utf-8")
    assert load_scene(tmp_path / "example.toml") != load_scene("city")


@pytest.mark.parametrize("page", PAGES, ids=name)
def test_links_and_anchors_resolve(page):
    for file, anchor in links(page):
        assert file.exists()
        assert not anchor or anchor in anchors(file), file


def test_every_page_is_linked_from_another():
    linked = {file for page in PAGES for file, _ in links(page) if file != page.resolve()}
    assert [name(page) for page in PAGES if page.resolve() not in linked] == ["README.md"]
