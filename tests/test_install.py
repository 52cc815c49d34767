"""vkcity installed outside the checkout, on this environment's dependencies: nothing is downloaded."""

import os
import re
import shutil
import subprocess
import sys
import sysconfig
import tomllib
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

ROOT = Path(__file__).parents[1]
SOURCES = ("vkcity", "shaders", "scenes", "tools", "pyproject.toml", "README.md", ".gitignore")
PIP = [sys.executable, "-m", "pip", "--disable-pip-version-check"]
OFFLINE = ["--no-deps", "--no-index", "--no-build-isolation", "--no-cache-dir"]


def run(*line, **options):
    result = subprocess.run(line, capture_output=True, text=True, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """The working tree, committed in a repository of its own."""
    folder = tmp_path_factory.mktemp("repository")
    for source in (ROOT / name for name in SOURCES if (ROOT / name).exists()):
        (shutil.copytree if source.is_dir() else shutil.copy)(source, folder / source.name)
    plain = {"PATH": os.environ["PATH"], "HOME": str(folder)}
    git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for step in (["init"], ["add", "."], ["commit", "-m", "Copy the working tree"]):
        run(*git, *step, cwd=folder, env=plain)
    return folder


@pytest.fixture(scope="module")
def wheel(repository, tmp_path_factory):
    """Built as `pip install git+URL` builds it."""
    folder = tmp_path_factory.mktemp("wheel")
    run(*PIP, "wheel", *OFFLINE, "--wheel-dir", folder, f"git+{repository.as_uri()}")
    (built,) = folder.glob("vkcity-*.whl")
    return built


def test_the_wheel_from_a_git_url_renders_with_no_compiler_and_no_checkout(wheel, tmp_path):
    site = tmp_path / "site"
    run(*PIP, "install", *OFFLINE, "--no-compile", "--target", site, wheel)
    # -S leaves out the .pth file that points this environment at the checkout.
    search = os.pathsep.join([str(site), sysconfig.get_path("purelib"), sysconfig.get_path("platlib")])
    bare = os.environ | {"PATH": "", "PYTHONPATH": search, "XDG_CACHE_HOME": str(tmp_path / "cache")}
    # The driver keeps its own cache, which saves it most of the time.
    bare.setdefault("MESA_SHADER_CACHE_DIR", os.environ.get("XDG_CACHE_HOME", str(Path.home() / ".cache")))
    line = ["render", "city_night", "-o", "night.png", "--size", "96x54", "--set", "city.buildings=60"]
    run(sys.executable, "-S", site / "bin" / "vkcity", *line, cwd=tmp_path, env=bare)
    with Image.open(tmp_path / "night.png") as picture:
        assert len(np.unique(picture)) > 50


def test_a_build_with_no_compiler_says_how_to_get_it(repository, tmp_path):
    line = [sys.executable, "-m", "hatchling", "build", "--target", "wheel", "--directory", tmp_path]
    bare = os.environ | {"PATH": "", "XDG_CACHE_HOME": str(tmp_path / "cache")}
    result = subprocess.run(line, cwd=repository, env=bare, capture_output=True, text=True)
    assert result.returncode == 1
    assert "glslangValidator is not installed" in result.stderr
    assert "Traceback" not in result.stderr


def test_the_build_requires_all_that_compiling_the_shaders_imports():
    """The builds above are not isolated, so they would not miss a package that a user's build does."""
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))

    def modules(requirements):
        names = (re.match(r"[\w-]+", requirement)[0] for requirement in requirements)
        return {{"pillow": "PIL"}.get(name, name.replace("-", "_")) for name in names}

    absent = modules(project["project"]["dependencies"]) - modules(project["build-system"]["requires"])
    hide = f"import sys; sys.modules.update(dict.fromkeys({sorted(absent)}))"
    run(sys.executable, "-c", f"{hide}; from vkcity.render.programs import load_shaders; load_shaders()")
