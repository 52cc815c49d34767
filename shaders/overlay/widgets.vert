// Dear ImGui's vertices. Its own header fixes their layout.

layout(location = 0) in vec2 position;
layout(location = 1) in vec2 uv;
layout(location = 2) in uint packed_colour;
layout(location = 0) out vec2 atlas_uv;
layout(location = 1) out vec4 tint;

layout(push_constant) uniform Targets { vec2 targets_size; };

void main() {
    atlas_uv = uv;
    tint = unpackUnorm4x8(packed_colour);
    gl_Position = vec4(position / targets_size * 2.0 - 1.0, 0.0, 1.0);
}
