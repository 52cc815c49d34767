import pytest

from vkcity.gpu.graph import FrameGraph
from vkcity.gpu.shaders import Shaders

SOURCES = {
    "double.comp": """
        layout(local_size_x = 16) in;
        layout(constant_id = 0) const uint FACTOR = 2u;
        readonly buffer Source { uint source[]; };
        writeonly buffer Result { uint result[]; };
        void main() { result[gl_GlobalInvocationID.x] = FACTOR * source[gl_GlobalInvocationID.x]; }
    """,
    "add.comp": """
        layout(local_size_x = 16) in;
        layout(push_constant) uniform Push { uint addend; };
        readonly buffer Source { uint source[]; };
        writeonly buffer Result { uint result[]; };
        void main() { result[gl_GlobalInvocationID.x] = addend + source[gl_GlobalInvocationID.x]; }
    """,
    "copy_texels.comp": """
        layout(local_size_x = 16) in;
        uniform usampler2D picture;
        writeonly buffer Result { uint result[]; };
        uint fetch(usampler2D from) { return texelFetch(from, ivec2(gl_GlobalInvocationID.x, 0), 0).r; }
        void main() { result[gl_GlobalInvocationID.x] = fetch(picture); }
    """,
    "common/fullscreen.vert": """
        void main() { gl_Position = vec4(vec2(gl_VertexIndex & 1, gl_VertexIndex >> 1) * 4.0 - 1.0, 0, 1); }
    """,
    "columns.frag": """
        layout(location = 0) out uint column;
        void main() { column = uint(gl_FragCoord.x); }
    """,
}


@pytest.fixture
def graph(device):
    with FrameGraph(device, Shaders(SOURCES)) as graph:
        yield graph
    device.queue.drain()
