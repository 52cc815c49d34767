// The bounding rectangle of the wanted families' pixels, at the depth of `family`.
// Like screen.vert, it hands on the FRAME_BLOCK record.
#define RELAYS
#include "common/frame.glsl"
#include "shading/families.glsl"

layout(push_constant) uniform Push { uint wanted; uint family; float margin; };
layout(location = 0) out vec2 screen_uv;

readonly buffer Extents { uint columns_then_rows[]; };

const float FILTER_REACH = 8.0;  // Pixels more than the margin, for a bilinear tap at a quarter of the size.

// Their first block, and the one after their last. Both are 0 if they have none.
vec2 span(int start, int count) {
    ivec2 ends = ivec2(0);
    for (int block = 0; block < count; block++) {
        if ((columns_then_rows[start + block] & wanted) != 0u) {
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
    vec2 pixel = vec2(columns[corner & 1], rows[corner >> 1]) * float(EXTENT_BLOCK);
    vec2 outward = margin > 0.0 && rows.y > 0.0 ? vec2(corner & 1, corner >> 1) * 2.0 - 1.0 : vec2(0.0);
    screen_uv = clamp((pixel + outward * FILTER_REACH) / lens.size + outward * margin, 0.0, 1.0);
    gl_Position = vec4(screen_uv * 2.0 - 1.0, family_depth(family), 1.0);
}
