// Upsamples the sum of all coarser levels of bloom, and mixes it with this one.

layout(location = 0) in vec2 screen_uv;
layout(location = 0) out vec4 colour;

uniform sampler2D coarse;
uniform sampler2D fine;

const float SPREAD = 0.62;  // The coarser levels' share.

void main() {
    vec2 texel = 1.0 / vec2(textureSize(coarse, 0));
    vec3 sum = vec3(0.0);
    [[unroll]] for (int corner = 0; corner < 4; corner++) {
        sum += texture(coarse, screen_uv + (vec2(corner & 1, corner >> 1) - 0.5) * texel).rgb;
    }
    colour = vec4(mix(texelFetch(fine, ivec2(gl_FragCoord.xy), 0).rgb, sum * 0.25, SPREAD), 1.0);
}
