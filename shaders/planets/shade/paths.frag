layout(location = 0) in vec4 light_and_side;
layout(location = 0) out vec4 colour;

void main() {
    colour = vec4(light_and_side.rgb * max(1.0 - abs(light_and_side.a), 0.0), 0.0);
}
