layout(location = 0) in vec2 from_middle;
layout(location = 1) flat in vec3 light;
layout(location = 0) out vec4 colour;

void main() {
    float falloff = max(1.0 - dot(from_middle, from_middle), 0.0);
    colour = vec4(light * falloff * falloff * falloff, 0.0);
}
