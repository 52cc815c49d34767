// The smallest rectangle round one family's pixels, at their depth. Like screen.vert, it hands on the SHOT record.
#define RELAYS
#include "common/shot.glsl"
#include "shade/families.glsl"

layout(push_constant) uniform Push { uint family; };
layout(location = 0) out vec2 screen_uv;

readonly buffer Extents { uint columns_then_rows[]; };

// The family's first block, and the one after its last. Both are 0 if it has none.
vec2 span(int start, int count) {
    ivec2 ends = ivec2(0);
    for (int block = 0; block < count; block++) {
        if ((columns_then_rows[start + block] >> family & 1u) != 0u) {
            ends = ivec2(ends.y == 0 ? block : ends.x, block + 1);
        }
    }
    return vec2(ends);
}

void main() {
    relay();
    ivec2 blocks = ivec2(ceil(lens.size / float(EXTENT_BLOCK)));
    vec2 columns = span(0, blocks.x), rows = span(blocks.x, blocks.y);
    int corner = gl_VertexIndex < 3 ? gl_VertexIndex : 6 - gl_VertexIndex;
    screen_uv = min(vec2(columns[corner & 1], rows[corner >> 1]) * float(EXTENT_BLOCK) / lens.size, 1.0);
    gl_Position = vec4(screen_uv * 2.0 - 1.0, family_depth(family), 1.0);
}
