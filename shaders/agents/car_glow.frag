layout(location = 0) in vec2 from_middle;
layout(location = 1) flat in vec4 light_and_spread;
layout(location = 0) out vec4 colour;

void main() {
    vec2 across = from_middle.x + vec2(-light_and_spread.w, light_and_spread.w);
    vec2 falloff = max(1.0 - across * across - from_middle.y * from_middle.y, 0.0);
    colour = vec4(light_and_spread.rgb * dot(falloff * falloff, falloff), 0.0);
}
