// A level of bloom: the mean of 4 x 4 texels of the one before. The first keeps only what is bright in the picture.
#include "post/bright.glsl"
#include "post/taps.glsl"
#include "post/threads.glsl"

layout(constant_id = 0) const bool FIRST = false;

uniform sampler2D source;
layout(rgba16f) uniform writeonly image2D level;

void main() {
    ivec2 size = imageSize(level), texel = own_cell(size.x);
    vec3 mean = mean_about(source, (vec2(texel) + 0.5) * (FIRST ? float(BLOOM_STRIDE) : 2.0), 1.0);
    if (texel.y < size.y) imageStore(level, texel, vec4(FIRST ? bright_part(mean) : mean, 1.0));
}
