// Marks the pixels that show a mirror in the plane.
#include "lights/mirror.glsl"

const float FLUSH = 0.02;  // Metres.

void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    float along_axis = distance_at(pixel), height = dot(plane, vec4(ray_through(gl_FragCoord.xy) * along_axis, 1.0));
    if (pattern_of(words_at(pixel, along_axis).w) != PATTERN_MIRROR || abs(height) > FLUSH) discard;
}
