// Starts the overhead map: no lamplight yet, and on level ground the height of the surrounding roofs in alpha.

layout(constant_id = 0) const bool UNEVEN = false;
layout(location = 0) in vec2 screen_uv;
layout(location = 0) out vec4 overhead;

uniform sampler2D blurred;

void main() {
    overhead = vec4(0.0, 0.0, 0.0, UNEVEN ? 0.0 : textureLod(blurred, screen_uv, 0.0).r);
}
