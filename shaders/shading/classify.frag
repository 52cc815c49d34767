// Marks each pixel with the family that will shade it, and turns its depth into a distance.
#include "common/frame.glsl"
#include "geometry/gbuffer.glsl"
#include "shading/families.glsl"
#include "shading/sky_depth.glsl"

layout(location = 0) in vec2 screen_uv;
layout(location = 0) out float distance;

uniform sampler2D depth;
layout(rgba32ui) uniform readonly uimage2D surfaces;

void main() {
    uvec4 words = imageLoad(surfaces, ivec2(gl_FragCoord.xy));
    uint material = words.w, indoors = faces_down(words) ? SHADER_CEILING : SHADER_INTERIOR;
    distance = NEAR / max(texture(depth, screen_uv).r, FARTHEST_DEPTH);
    uint family = is_indoors(material) ? indoors : family_of(pattern_of(material), distance * lens.pixel);
    gl_FragDepth = family_depth(is_sky(distance) ? SHADER_SKY : family);
}
