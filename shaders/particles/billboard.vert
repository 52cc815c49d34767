// One corner of a particle's polygon.
#include "common/views.glsl"
#include "generated/billboards.glsl"
#include "generated/particles.glsl"

layout(location = 0) flat out vec4 place;  // The centre, the distance, and one over the softness.
layout(location = 1) flat out vec4 to_sprite;
layout(location = 2) flat out vec4 light;
layout(location = 3) flat out vec4 sunlight_and_layer;
layout(location = 4) flat out vec4 sunward_and_level;

void main() {
    Billboard b = billboard_at(gl_InstanceIndex * BATCH_SIZE + gl_VertexIndex / MOST_CORNERS);
    vec2 uv = corner_at((b.layer * SPRITE_LEVELS + b.level) * MOST_CORNERS + gl_VertexIndex % MOST_CORNERS).uv;
    mat2 axes = mat2(b.axes);
    gl_Position = vec4((b.centre + axes * (uv - 0.5)) / views[0].size * 2.0 - 1.0, 0.5, 1.0);
    place = vec4(b.centre, b.distance, 1.0 / b.softness);
    to_sprite = vec4(inverse(axes));
    light = b.light;
    sunlight_and_layer = vec4(b.sunlight, b.layer);
    sunward_and_level = vec4(b.sunward, b.level);
}
