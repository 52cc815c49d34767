// The bounding rectangle of the wanted families' pixels.
// Like screen.vert, it hands on the FRAME_BLOCK record.
#define RELAYS
#include "common/frame.glsl"
#include "generated/shading.glsl"

layout(push_constant) uniform Push { uint wanted; float margin; };
layout(location = 0) out vec2 screen_uv;

readonly buffer Extents { uint columns_then_rows[]; };

layout(constant_id = 5) const int STRIP_WIDTH = 256;

const float FILTER_REACH = 8.0;  // Pixels more than the margin, for a bilinear tap at a quarter of the size.

// Their first strip, and the one after their last. Both are 0 if they have none.
vec2 span(int start, int count) {
    ivec2 ends = ivec2(0);
    for (int strip = 0; strip < count; strip++) {
        if ((columns_then_rows[start + strip] & wanted) != 0u) {
            ends = ivec2(ends.y == 0 ? strip : ends.x, strip + 1);
        }
    }
    return vec2(ends);
}

void main() {
    relay();
    vec2 strip_size = vec2(STRIP_WIDTH, int(STRIP_PIXELS) / STRIP_WIDTH);
    ivec2 strips = ivec2(ceil(lens.size / strip_size));
    vec2 columns = span(0, strips.x), rows = span(strips.x, strips.y);
    int corner = gl_VertexIndex < 3 ? gl_VertexIndex : 6 - gl_VertexIndex;
    vec2 pixel = vec2(columns[corner & 1], rows[corner >> 1]) * strip_size;
    vec2 outward = rows.y > 0.0 ? vec2(corner & 1, corner >> 1) * 2.0 - 1.0 : vec2(0.0);
    screen_uv = clamp((pixel + outward * FILTER_REACH) / lens.size + outward * margin, 0.0, 1.0);
    gl_Position = vec4(screen_uv * 2.0 - 1.0, 0.0, 1.0);
}
