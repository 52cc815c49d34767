// One triangle that covers the target.

layout(location = 0) out vec2 screen_uv;

void cover_target(float depth) {
    screen_uv = vec2(gl_VertexIndex & 1, gl_VertexIndex >> 1) * 2.0;
    gl_Position = vec4(screen_uv * 2.0 - 1.0, depth, 1.0);
}
