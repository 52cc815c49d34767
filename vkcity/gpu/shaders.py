"""GLSL files to SPIR-V, found by a hash of their source and compiled only when that is new."""

import hashlib
import re
import shutil
import subprocess
import tempfile
from collections import ChainMap
from collections.abc import Iterator, Mapping, MutableMapping
from contextlib import suppress
from pathlib import Path

from platformdirs import user_cache_path

from vkcity.errors import ShaderError
from vkcity.gpu.install import hint
from vkcity.gpu.traits import Traits

PACKAGE = Path(__file__).parents[1]
# A wheel has the shaders inside the package, and a checkout beside it.
SHADER_FOLDER = PACKAGE / "shaders" if (PACKAGE / "shaders").is_dir() else PACKAGE.parent / "shaders"
STAGES = (".comp", ".vert", ".frag")
COMPILER = "glslangValidator"
OPTIONS = ("--target-env", "vulkan1.2", "--auto-map-bindings")
PREAMBLE = """#version 460
#extension GL_EXT_scalar_block_layout : require
#extension GL_EXT_control_flow_attributes : require
#extension GL_GOOGLE_cpp_style_line_directive : require
layout(scalar) buffer;
layout(scalar) uniform;
"""
CHECKSUM_SUFFIX = ".sha256"  # Of the file beside each SPIR-V file. Drivers crash or hang on damaged SPIR-V.
TRAITS = "generated/traits.glsl"
INCLUDE = re.compile(r'#include "(.+)"')


class Shaders:
    """A folder's shaders, by paths such as "cull/regions.comp". `generated` has includes made in Python."""

    def __init__(self, generated: Mapping[str, str], folder: Path = SHADER_FOLDER) -> None:
        self.folder = folder
        # Files are read once, so that a graph never mixes two saves.
        self._texts: MutableMapping[str, str] = dict(generated)
        self._variants: dict[Traits, Shaders] = {}
        self._compiled: dict[str, bytes] = {}

    def for_traits(self, traits: Traits) -> "Shaders":
        """The same shaders, as a device with these traits runs them."""
        if traits not in self._variants:
            variant = self._variants[traits] = Shaders({}, self.folder)
            variant._texts = ChainMap(self._texts, {TRAITS: traits.defines()})
        return self._variants[traits]

    def names(self) -> list[str]:
        paths = (path for path in self.folder.rglob("*") if path.suffix in STAGES)
        return sorted(path.relative_to(self.folder).as_posix() for path in paths)

    def spirv(self, name: str) -> bytes:
        """A shader's SPIR-V from the wheel or the user's cache, or else compiled, and cached if possible."""
        if name not in self._compiled:
            file_name = self._file_name(name)
            cached = _cache() / file_name
            if not (code := _read_checked(self.folder / "spirv" / file_name) or _read_checked(cached)):
                code = compile_glsl(name, self._source(name))
                with suppress(OSError):
                    _write_checked(cached, code)
            self._compiled[name] = code
        return self._compiled[name]

    def build(self, name: str, folder: Path) -> Path:
        """The shader's SPIR-V file in this folder, compiled unless it is there or in the user's cache."""
        target = folder / self._file_name(name)
        if not _read_checked(target):
            code = _read_checked(_cache() / target.name) or compile_glsl(name, self._source(name))
            try:
                _write_checked(target, code)
            except OSError as error:
                raise ShaderError(f"Cannot write compiled shaders to {folder}: {error.strerror}.") from error
        return target

    def _file_name(self, name: str) -> str:
        return hashlib.sha256(" ".join([*OPTIONS, self._source(name)]).encode()).hexdigest()[:32] + ".spv"

    def _source(self, name: str) -> str:
        return PREAMBLE + "\n".join(self._expand(name, set())) + "\n"

    def _expand(self, name: str, seen: set[str]) -> Iterator[str]:
        """The file's lines with its includes expanded. Each file is included only once."""
        seen.add(name)
        yield f'#line 1 "{name}"'
        for number, line in enumerate(self._text(name).splitlines(), start=1):
            if not (include := INCLUDE.match(line)):
                yield line
                continue
            if include[1] not in seen:
                yield from self._expand(include[1], seen)
            yield f'#line {number + 1} "{name}"'

    def _text(self, name: str) -> str:
        if name not in self._texts:
            try:
                self._texts[name] = (self.folder / name).read_text(encoding="utf-8-sig")
            except (OSError, UnicodeError) as error:
                raise ShaderError(f"Cannot read the shader {name}: {error}") from error
        return self._texts[name]


def _checksum(path: Path, code: bytes) -> bytes:
    """The SHA-256 of the file's name and code, so that one shader cannot pass for another."""
    return hashlib.sha256(path.name.encode() + code).hexdigest().encode()


def _cache() -> Path:
    return user_cache_path("vkcity") / "spirv"


def _read_checked(path: Path) -> bytes | None:
    """The file's bytes, or None if it is missing, unreadable or not as it was written."""
    with suppress(OSError):
        if path.with_suffix(CHECKSUM_SUFFIX).read_bytes() == _checksum(path, code := path.read_bytes()):
            return code
    return None


def _write_checked(path: Path, code: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent) as scratch:
        for target, data in ((path, code), (path.with_suffix(CHECKSUM_SUFFIX), _checksum(path, code))):
            (draft := Path(scratch) / target.name).write_bytes(data)
            draft.replace(target)


def compile_glsl(name: str, source: str) -> bytes:
    if not shutil.which(COMPILER):
        raise ShaderError(
            f"{name} needs compiling, but {COMPILER} is not installed. To get it: {hint('compiler')}"
        )
    with tempfile.TemporaryDirectory() as scratch:
        target = Path(scratch) / "shader.spv"
        command = [COMPILER, *OPTIONS, "--stdin", "-S", Path(name).suffix[1:], "-o", str(target)]
        result = subprocess.run(command, input=source, capture_output=True, encoding="utf-8")
        if not result.returncode:
            return target.read_bytes()
    errors = [line.removeprefix("ERROR: ") for line in result.stdout.splitlines() if line.startswith("ERROR")]
    raise ShaderError("\n".join([f"{name} does not compile:", *(errors or [result.stdout + result.stderr])]))
