"""The shaders' BRDF, integrated over the sphere and set beside glTF's formulas."""

import itertools

import numpy as np
import pytest

from vkcity.gpu import transfer
from vkcity.gpu.graph import FrameGraph
from vkcity.gpu.shaders import Shaders

PROBE = """
#include "materials/brdf.glsl"
layout(local_size_x = 64) in;
readonly buffer Cases { float cases[][6]; };
readonly buffer Lights { vec3 lights[]; };
writeonly buffer Results { vec2 results[]; };
void main() {
    float c[6] = cases[gl_WorkGroupID.y];
    vec3 colour = vec3(c[0]), up = vec3(0, 0, 1);
    MaterialSample m = MaterialSample(colour, up, vec3(0), 0.0, c[1], c[2], 1.0, c[3], 0.4, c[4]);
    vec3 eye = vec3(sqrt(1.0 - c[5] * c[5]), 0.0, c[5]), white = vec3(1.0);
    Response r = response_of(m, eye);
    results[gl_WorkGroupID.y * lights.length() + gl_GlobalInvocationID.x] = vec2(
        from_light(m, r, eye, lights[gl_GlobalInvocationID.x]).g, from_around(m, r, white, white, white).g);
}
"""
# Colour, metallic, roughness, clear coat, translucency, and the cosine of the view.
CASES = np.array(list(itertools.product((1, 0.3), (0, 1), (0.35, 0.6, 1), (0, 1), (0, 0.5), (0.2, 0.55, 1))))
COUNT = 1 << 14
Z, TURN = 1 - (2 * np.arange(COUNT) + 1) / COUNT, np.arange(COUNT) * np.pi * (3 - np.sqrt(5))
LIGHTS = np.column_stack([np.sqrt(1 - Z * Z) * np.cos(TURN), np.sqrt(1 - Z * Z) * np.sin(TURN), Z])


@pytest.fixture(scope="module")
def probed(device):
    """For each case, pi times the BRDF times the cosine for each light, and the albedo that it claims."""
    with FrameGraph(device, Shaders({"probe.comp": PROBE})) as graph:
        reads = {"Cases": graph.buffer(4 * CASES.size), "Lights": graph.buffer(4 * LIGHTS.size)}
        for buffer, values in zip(reads.values(), (CASES, LIGHTS), strict=True):
            transfer.upload(buffer, values.astype(np.float32))
        results = graph.buffer(8 * COUNT * len(CASES))
        graph.compute("probe", reads=reads, writes={"Results": results}, groups=(COUNT // 64, len(CASES)))
        graph.run()
        found = transfer.download(results, np.float32).reshape(len(CASES), COUNT, 2)
    return found[..., 0], found[:, 0, 1]


def test_a_white_material_neither_loses_nor_gains_light(probed):
    energy = 4 * probed[0].mean(axis=1)
    np.testing.assert_allclose(energy[CASES[:, 0] == 1], 1, atol=0.03)
    assert energy[CASES[:, 0] < 1].max() < 0.65


def test_light_from_all_around_is_the_integral_of_single_lights(probed):
    np.testing.assert_allclose(probed[1], 4 * probed[0].mean(axis=1), atol=0.03)


def test_a_metal_has_gltfs_lobe_but_for_multiple_scattering(probed):
    lights = LIGHTS[: COUNT // 2 - 100]
    for (colour, metallic, roughness, coat, _, cosine), values in zip(CASES, probed[0], strict=True):
        if metallic and not coat:
            eye, a2, z = np.array([np.sqrt(1 - cosine**2), 0, cosine]), roughness**4, lights[:, 2]
            half = (lights + eye) / np.linalg.norm(lights + eye, axis=1, keepdims=True)
            distribution = a2 / (np.pi * (half[:, 2] ** 2 * (a2 - 1) + 1) ** 2)
            lambdas = sum((np.sqrt(1 + a2 * (1 / each**2 - 1)) - 1) / 2 for each in (cosine, z))
            fresnel = colour + (1 - colour) * (1 - half @ eye) ** 5
            ratios = values[: len(z)] / (np.pi * distribution * fresnel / (1 + lambdas) / (4 * cosine))
            assert ratios.min() >= 0.999 and np.ptp(ratios) < 0.01 * ratios.min()
