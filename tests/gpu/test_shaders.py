import numpy as np
import pytest

from vkcity.errors import ShaderError
from vkcity.gpu import glsl, shaders, transfer
from vkcity.gpu.graph import FrameGraph
from vkcity.gpu.install import hint
from vkcity.gpu.shaders import Shaders
from vkcity.gpu.spirv import reflect

KERNEL = '#include "common.glsl"\n#include "common.glsl"\nbuffer Out { uint n; };\nvoid main() { n = N; }\n'


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setattr(shaders, "user_cache_path", lambda _name: tmp_path / "cache")
    (tmp_path / "kernel.comp").write_text(KERNEL)
    (tmp_path / "common.glsl").write_text("const uint N = 1u;\n")
    return tmp_path


def spirv(folder):
    return Shaders({}, folder).spirv("kernel.comp")


def test_the_compiler_is_needed_only_when_a_shader_or_its_include_changes(folder, monkeypatch):
    first = spirv(folder)
    with monkeypatch.context() as patch:
        patch.setenv("PATH", "")
        assert spirv(folder) == first
        (folder / "common.glsl").write_text("const uint N = 2u;\n")
        with pytest.raises(ShaderError, match="not installed") as caught:
            spirv(folder)
    assert hint("compiler") in str(caught.value)
    assert spirv(folder) != first


def test_shipped_spirv_needs_neither_compiler_nor_cache(folder, monkeypatch):
    shipped = Shaders({}, folder).build("kernel.comp", folder / "spirv")
    monkeypatch.setenv("PATH", "")
    assert spirv(folder) == shipped.read_bytes()
    assert not (folder / "cache").exists()


DAMAGE = {
    "empty": lambda data: b"",
    "cut short": lambda data: data[: len(data) // 8 * 4],
    "zeroed": lambda data: data[:20] + bytes(len(data) - 20),
    "one bit": lambda data: data[:-9] + bytes([data[-9] ^ 1]) + data[-8:],
    "longer": lambda data: data + bytes(4),
}


@pytest.mark.parametrize("pattern", ["*.spv", "*.sha256", "*.*"])
@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_cache_is_made_again(folder, monkeypatch, damage, pattern):
    clean = spirv(folder)
    paths = list((folder / "cache" / "spirv").glob(pattern))
    assert paths
    for path in paths:
        path.write_bytes(DAMAGE[damage](path.read_bytes()))
    assert spirv(folder) == clean
    monkeypatch.setenv("PATH", "")
    assert spirv(folder) == clean


def test_another_shader_s_files_do_not_pass_for_shipped_ones(folder):
    clean, shipped = spirv(folder), Shaders({}, folder).build("kernel.comp", folder / "spirv")
    other = Shaders({"common.glsl": "const uint N = 2u;"}, folder).build("kernel.comp", folder / "other")
    for path in other.parent.iterdir():
        path.replace(shipped.with_suffix(path.suffix))
    assert spirv(folder) == clean


def test_a_cache_that_cannot_be_written_is_done_without(folder):
    (folder / "cache").write_text("A file is in the way.")
    assert spirv(folder) == Shaders({}, folder).build("kernel.comp", folder / "built").read_bytes()
    with pytest.raises(ShaderError, match="Cannot write compiled shaders"):
        Shaders({}, folder).build("kernel.comp", folder / "cache")


def test_a_byte_order_mark_and_crlf_change_nothing(folder):
    clean = spirv(folder)
    (folder / "kernel.comp").write_text(KERNEL, encoding="utf-8-sig", newline="\r\n")
    assert spirv(folder) == clean


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("common.glsl", "\n\nconst uint N = oops;\n", r"common\.glsl:3.*oops"),
        ("kernel.comp", KERNEL.replace("= N", "= oops"), r"kernel\.comp:4.*oops"),
        ("kernel.comp", '#include "gone.glsl"\n', r"Cannot read the shader gone\.glsl"),
    ],
)
def test_a_fault_is_named_and_nothing_is_cached(folder, name, text, message):
    (folder / name).write_text(text)
    with pytest.raises(ShaderError, match=message):
        spirv(folder)
    assert not list(folder.rglob("*.spv"))


def test_reflection_finds_what_is_used_and_what_may_be_written():
    source = """
        layout(constant_id = 3) const int COUNT = 1;
        uniform Settings { int scale; };
        readonly buffer Sealed { int a; int b; };
        buffer Mixed { readonly int c; int d; };
        buffer Unused { int e; };
        layout(r32i) uniform iimage2D counters;
        void main() { d = imageAtomicAdd(counters, ivec2(0), (a + c) * scale * COUNT); }
    """
    module = reflect(Shaders({"kernel.comp": source}).spirv("kernel.comp"))
    assert module.constants == {"COUNT": 3}
    assert {name: binding[:2] for name, binding in module.bindings.items()} == {
        "Settings": ("UNIFORM_BUFFER", False),
        "Sealed": ("STORAGE_BUFFER", False),
        "Mixed": ("STORAGE_BUFFER", True),
        "counters": ("STORAGE_IMAGE", True),
    }


def test_a_generated_struct_has_its_dtype_s_layout(device):
    record = np.dtype(
        [("v", "f4", 3), ("pair", "i2", 2), ("m", "f4", (4, 4)), ("list", "f4", (5, 3)), ("n", "u4")]
    )
    source = f"""{glsl.struct("Record", record)}
        readonly buffer Records {{ Record records[2]; }};
        writeonly buffer Result {{ vec4 result; }};
        void main() {{ Record r = records[1]; result = vec4(r.v.z, r.m[2].y, r.list[4].x, r.n); }}
    """
    records = np.zeros(2, record)
    records["v"][1, 2], records["m"][1, 2, 1], records["list"][1, 4, 0], records["n"][1] = 1, 2, 3, 4
    with FrameGraph(device, Shaders({"read.comp": source})) as graph:
        result = graph.buffer(16)
        graph.compute(
            "read", reads={"Records": graph.values(records)}, writes={"Result": result}, groups=(1,)
        )
        graph.run()
        assert transfer.download(result, np.float32).tolist() == [1, 2, 3, 4]
