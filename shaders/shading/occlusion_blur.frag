// Averages 4 x 4 texels of ambient occlusion, leaving out those at another distance.

layout(location = 0) out vec2 openness_and_distance;

uniform sampler2D noisy;

const float SHARPNESS = 9.0;  // Per doubling of distance.

void main() {
    vec2 texel = 1.0 / vec2(textureSize(noisy, 0));
    float distance = texelFetch(noisy, ivec2(gl_FragCoord.xy), 0).g, sum = 0.0, total = 0.0;
    [[unroll]] for (int corner = 0; corner < 4; corner++) {
        vec2 uv = (gl_FragCoord.xy - 1.5 + 2.0 * vec2(corner & 1, corner >> 1)) * texel;
        vec4 weights = max(1.0 - SHARPNESS * abs(textureGather(noisy, uv, 1) - distance), 0.0);
        sum += dot(textureGather(noisy, uv, 0), weights);
        total += dot(weights, vec4(1.0));
    }
    openness_and_distance = vec2(sum / total, distance);
}
