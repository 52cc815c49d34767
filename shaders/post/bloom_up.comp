// Adds the sum of all coarser levels of bloom to this one. Each but the first is blurred once, at the least cost.
#include "post/taps.glsl"
#include "post/threads.glsl"

layout(constant_id = 0) const bool FIRST = false;
layout(constant_id = 1) const bool FROM_LAST = false;
layout(push_constant) uniform Push { float fine_share, coarse_share; };

uniform sampler2D fine;
uniform sampler2D coarse;
layout(rgba16f) uniform writeonly image2D level;

void main() {
    ivec2 size = imageSize(level), texel = own_cell(size.x);
    vec2 at = vec2(texel) + 0.5;
    vec3 sum = fine_share * (FIRST ? texelFetch(fine, min(texel, size - 1), 0).rgb : mean_about(fine, at, 0.5))
             + coarse_share * mean_about(coarse, 0.5 * at, FROM_LAST ? 0.5 : 0.0);
    if (texel.y < size.y) imageStore(level, texel, vec4(sum, 1.0));
}
