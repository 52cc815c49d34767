import pytest

from vkcity.gpu.graph import FrameGraph
from vkcity.gpu.shaders import SHADER_FOLDER, Shaders
from vkcity.render import selftest
from vkcity.render.programs import generated, load_shaders


def test_every_kernel_is_run_and_agrees_with_numpy(monkeypatch):
    dispatched, compute = set(), FrameGraph.compute

    def noting(graph, shader, **options):
        dispatched.add(f"{shader}.comp")
        compute(graph, shader, **options)

    monkeypatch.setattr(FrameGraph, "compute", noting)
    assert [check for check in selftest.run(validate=True) if not check.passed] == []
    kernels = {name for name in load_shaders().names() if name.endswith(".comp")}
    colouring = {name for name in kernels if name.startswith(("shading/", "post/", "reflections/"))}
    assert dispatched == kernels - colouring | {"shading/classify.comp", "post/flat.comp"}, (
        "the report's pictures check the rest"
    )


@pytest.mark.parametrize(
    ("name", "right", "wrong", "check"),
    [
        ("cull/pyramid_level.comp", "min(farthest,", "max(farthest,", "depth pyramid, 641x359"),
        ("cull/visibility.glsl", "PLANE_SLACK = 1.", "PLANE_SLACK = 0.", "culling, view 1 of 3"),
        ("cull/visibility.glsl", "DEPTH_SLACK = 1.", "DEPTH_SLACK = 9.", "culling behind a wall with a slit"),
    ],
)
def test_a_planted_fault_is_found(monkeypatch, name, right, wrong, check):
    source = (SHADER_FOLDER / name).read_text(encoding="utf-8")
    assert right in source
    faulty = Shaders(generated() | {name: source.replace(right, wrong)})
    monkeypatch.setattr(selftest, "load_shaders", lambda: faulty)
    assert any(result.name == check and not result.passed for result in selftest.run())
