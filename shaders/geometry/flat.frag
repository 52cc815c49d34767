#include "geometry/slot.glsl"

layout(location = 0) flat in vec4 colour_and_slot;

layout(location = 0) out vec4 colour;

void main() {
    colour = vec4(colour_and_slot.rgb, 1.0);
    write_slot(colour_and_slot.a);
}
