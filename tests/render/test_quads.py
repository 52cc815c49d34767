import numpy as np
import pytest

from vkcity.gpu import transfer
from vkcity.gpu.graph import FrameGraph
from vkcity.gpu.shaders import Shaders

MAGNIFY = """#include "common/quads.glsl"
layout(push_constant) uniform Push { float scale; float offset; };
layout(r32f) uniform readonly image2D small;
layout(location = 0) out float large;
void main() {
    QuadTap tap = quad_tap(vec2(scale), vec2(offset), imageSize(small));
    large = blend_quad(tap, imageLoad(small, tap.texel)).r;
}
"""


@pytest.mark.parametrize(("factor", "offset"), [(1, -0.5), (2, -0.75), (4, -0.5)])
def test_a_quad_magnifies_as_bilinear_filtering_does(device, factor, offset):
    small = np.random.default_rng(1).random((7, 9), np.float32)
    height, width = np.multiply(small.shape, factor) - (factor > 1)
    with FrameGraph(device, Shaders({"magnify.frag": MAGNIFY})) as graph:
        source = graph.image(small.shape[::-1], "R32_SFLOAT", storage=True)
        target = graph.image((int(width), int(height)), "R32_SFLOAT")
        transfer.upload_image(source, small)
        push = np.array([1 / factor, offset], np.float32)
        graph.fullscreen("magnify", reads={"small": source}, target=target, push=push)
        graph.run()
        with transfer.texels(target, np.float32) as found:
            large = found[..., 0].copy()
    expected = small
    for length in (width, height):
        at = (np.arange(length) + 0.5) / factor + offset
        expected = np.transpose([np.interp(at, np.arange(len(row)), row) for row in expected])
    np.testing.assert_allclose(large, expected, atol=1e-5)
