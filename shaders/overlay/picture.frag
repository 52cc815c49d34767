// The renderer's picture, stretched over the window.
#include "overlay/target.glsl"

layout(location = 0) in vec2 screen_uv;
layout(location = 0) out vec4 colour;

uniform sampler2D picture;

void main() {
    colour = vec4(for_target(texture(picture, screen_uv).rgb), 1.0);
}
