// Downsamples a level of bloom with four bilinear taps. The first level keeps only what is bright.

layout(constant_id = 0) const bool FIRST = false;
layout(location = 0) in vec2 screen_uv;
layout(location = 0) out vec4 colour;

uniform sampler2D source;

const float KNEE = 0.5;       // Light this bright counts half.
const float BRIGHTEST = 12.0;  // So that one glint does not flood the picture.

void main() {
    vec2 texel = 1.0 / vec2(textureSize(source, 0));
    vec3 sum = vec3(0.0);
    [[unroll]] for (int corner = 0; corner < 4; corner++) {
        sum += texture(source, screen_uv + (vec2(corner & 1, corner >> 1) * 2.0 - 1.0) * texel).rgb;
    }
    vec3 mean = sum * 0.25;
    float level = max(mean.r, max(mean.g, mean.b));
    colour = vec4(FIRST ? mean * min(level / (level + KNEE), BRIGHTEST / (level + KNEE)) : mean, 1.0);
}
