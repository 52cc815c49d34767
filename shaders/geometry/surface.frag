#include "geometry/gbuffer.glsl"

layout(location = 0) in vec3 normal;
layout(location = 1) in vec2 uv_in_steps;
layout(location = 2) flat in uvec4 face;
layout(location = 3) flat in uint slot;

layout(location = 0) out uvec4 surface;
layout(location = 1) out uint slot_out;

void main() {
    surface = pack_pixel(face, uv_in_steps, normal);
    slot_out = slot;
}
