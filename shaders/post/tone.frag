// Adds bloom, rolls off the highlights as film does, and encodes for the screen. Alpha is the brightness.
#include "common/hash.glsl"
#include "common/luminance.glsl"
#include "common/quads.glsl"

layout(location = 0) in vec2 screen_uv;
layout(location = 0) out vec4 colour;

layout(rgba16f) uniform readonly image2D picture;
layout(rgba16f) uniform readonly image2D spread;
layout(push_constant) uniform Push { float glare; };

const vec2 BLOOM = vec2(0.07, 0.85);  // By day and by night.
const float EXPOSURE = 0.80;
const float VIGNETTE = 0.35;
const float CROSSTALK = 0.04;  // Lets a very bright colour burn out to white.

// Krzysztof Narkowicz's fit to the ACES curve, with a gentler toe.
vec3 filmic(vec3 light) {
    return clamp(light * (2.51 * light + 0.075) / (light * (2.43 * light + 0.59) + 0.14), 0.0, 1.0);
}

// Within 0.6 steps of the sRGB curve, from one square root.
vec3 to_srgb(vec3 linear) {
    vec3 root = sqrt(linear);
    return max(root * (1.3579 + root * (0.2174 * root - 0.5413)) - 0.0320, min(12.92 * linear, 0.04));
}

void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    vec3 light = imageLoad(picture, pixel).rgb;
    QuadTap tap = quad_tap(vec2(imageSize(spread)) / vec2(imageSize(picture)), vec2(-0.5), imageSize(spread));
    vec3 bloom = max(blend_quad(tap, imageLoad(spread, tap.texel)).rgb, 0.0);
    light += bloom * mix(BLOOM.x, BLOOM.y, glare * glare);
    vec2 off_centre = screen_uv - 0.5;
    light = mix(light, vec3(luminance(light)), CROSSTALK) * (EXPOSURE * (1.0 - VIGNETTE * dot(off_centre, off_centre)));
    float dither = (random(hash_cell(pixel, 0u), 3) - 0.5) / 255.0;
    vec3 screen = to_srgb(filmic(light)) + dither;
    colour = vec4(screen, luminance(screen));
}
