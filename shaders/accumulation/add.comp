// Takes one sample into the running mean. The last also writes the mean in the format that bloom reads.
#include "common/srgb.glsl"
#include "post/threads.glsl"

layout(constant_id = 0) const bool FROM_SRGB = false;
layout(push_constant) uniform Push { float weight, brightest; uint is_last; };

uniform sampler2D picture;
layout(rgba32f) uniform image2D mean;
layout(rgba16f) uniform writeonly image2D resolved;

const float LARGEST_HALF = 65504.0;

void main() {
    ivec2 size = imageSize(mean), pixel = own_cell(size.x);
    if (pixel.y >= size.y) return;
    vec3 light = texelFetch(picture, pixel, 0).rgb;
    light = clamp(mix(light, vec3(0.0), isnan(light)), 0.0, LARGEST_HALF);
    if (FROM_SRGB) light = decode_srgb(light);
    light *= brightest / max(max(light.r, light.g), max(light.b, brightest));  // It keeps its hue.
    if (weight < 1.0) light = mix(imageLoad(mean, pixel).rgb, light, weight);
    imageStore(mean, pixel, vec4(light, 1.0));
    if (is_last != 0u) imageStore(resolved, pixel, vec4(light, 1.0));
}
