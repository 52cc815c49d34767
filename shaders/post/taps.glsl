// The mean of four bilinear taps, each `reach` texels along both axes from a point that is given in texels.
vec3 mean_about(sampler2D source, vec2 at, float reach) {
    vec2 texel = 1.0 / vec2(textureSize(source, 0));
    if (reach == 0.0) return texture(source, at * texel).rgb;
    vec3 sum = vec3(0.0);
    [[unroll]] for (int corner = 0; corner < 4; corner++) {
        sum += texture(source, (at + (vec2(corner & 1, corner >> 1) * 2.0 - 1.0) * reach) * texel).rgb;
    }
    return 0.25 * sum;
}
