uniform sampler2D occlusion;

// Ambient occlusion, upsampled bilaterally: from the four half-size texels round a quad, favouring this distance.
float openness(ivec2 quad, float distance) {
    vec2 uv = (0.5 * vec2(quad) + 1.0) / vec2(textureSize(occlusion, 0));
    vec4 weights = 1.0 / (abs(textureGather(occlusion, uv, 1) - log2(distance)) + 0.01);
    return dot(textureGather(occlusion, uv, 0), weights) / dot(weights, vec4(1.0));
}
