layout(location = 0) flat in vec4 colour_and_slot;

layout(location = 0) out vec4 colour;
layout(location = 1) out uint slot;

void main() {
    colour = vec4(colour_and_slot.rgb, 1.0);
    slot = uint(colour_and_slot.a);
}
