"""An effect that the renderer knows nothing of, added as any other is."""

import numpy as np
import pytest

from tests.render.samples import arrays, assert_same, batch_of, random_boxes, renderer_of, scene
from vkcity import Camera
from vkcity.gpu.pipelines import Raster
from vkcity.gpu.shaders import Shaders
from vkcity.render import pipeline, programs, runner
from vkcity.render import renderer as renderer_module
from vkcity.render.features.shading.effect import Effect

SIZE, CAMERA = (48, 27), Camera((0, 90, 200), (0, 0, 0))
BATCHES, SHADED = [batch_of(random_boxes(1, 60))], {"shading": "full", "quality": "low"}
TINT = """
layout(location = 0) out vec4 colour;
layout(push_constant) uniform Push { float red; };
void main() { colour = vec4(red, 0, 0, 0); }
"""


class Tint(Effect):
    """Adds as much red as there are seconds on the clock."""

    def open(self):
        self.events = ["open"]
        self.closing.callback(self.events.append, "close")

    def add_passes(self, setup, picture):
        self.events.append("add_passes")
        self._red = np.zeros(1, np.float32)
        with setup.graph.section("tint"):
            setup.graph.fullscreen(
                "tint", reads={}, target=picture.hdr, push=self._red, raster=Raster(blend="add")
            )

    def update(self, context):
        self._red[0] = context.time
        self.stats["tint_percent"] = round(100 * context.time)


@pytest.fixture
def with_tint(monkeypatch):
    monkeypatch.setattr(runner, "ON_THE_GROUND", (*pipeline.ON_THE_GROUND, Tint))
    shaders = Shaders(programs.generated() | {"tint.frag": TINT})
    monkeypatch.setattr(renderer_module, "load_shaders", lambda: shaders)


def test_an_effect_draws_updates_reports_and_is_closed(request):
    with renderer_of(BATCHES, SIZE, **SHADED) as renderer:
        plain = arrays(renderer.render(CAMERA))
    request.getfixturevalue("with_tint")
    with renderer_of(BATCHES, SIZE, **SHADED) as renderer:
        renderer.timers, tint = True, renderer.features[Tint]
        frames = [renderer.render(CAMERA, time) for time in (0, 0.25, 1)]
        assert [frame.stats["tint_percent"] for frame in frames] == [0, 25, 100]
        assert "tint" in frames[-1].passes
        none, some, much = map(arrays, frames)
        assert tint.events == ["open", "add_passes"]
    assert tint.events[-1] == "close"
    assert_same(none, plain)
    reds = [each["color"][..., 0].mean() for each in (none, some, much)]
    assert reds[0] + 10 < reds[1] < reds[2] - 10
    assert_same({name: plain[name] for name in ("depth", "instance", "semantic")}, much)


def test_flat_shading_leaves_an_effect_out_until_shading_comes_back(with_tint):
    with renderer_of(BATCHES, SIZE) as renderer:
        assert "tint_percent" not in renderer.render(CAMERA, 1).stats
        assert renderer.features[Tint].events == ["open"]
        renderer.change(scene(**SHADED))
        assert renderer.render(CAMERA, 1).stats["tint_percent"] == 100
