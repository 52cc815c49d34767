// Flat shading through the camera, with no bloom and no tone curve.
#include "common/srgb.glsl"
#include "post/sensor.glsl"
#include "post/threads.glsl"

layout(constant_id = 0) const bool FROM_SRGB = false;

uniform sampler2D picture;
layout(rgba8) uniform writeonly image2D screen;

void main() {
    ivec2 size = imageSize(screen), pixel = own_cell(size.x);
    if (pixel.y >= size.y) return;
    vec3 light = texelFetch(picture, pixel, 0).rgb;
    light = sensed(FROM_SRGB ? decode_srgb(light) : light, pixel, vec2(size));
    imageStore(screen, pixel, vec4(encode_srgb(light), 1.0));
}
