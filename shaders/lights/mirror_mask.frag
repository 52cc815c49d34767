// Marks the pixels that show a mirror in the plane.
#include "lights/mirror.glsl"

const float FLUSH = 0.02;  // Metres.

void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    float height = dot(plane, vec4(ray_through(gl_FragCoord.xy) * distance_at(pixel), 1.0));
    if (material_of(words_at(pixel).w) != MATERIAL_MIRROR || abs(height) > FLUSH) discard;
}
