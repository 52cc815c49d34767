// The pixel that this texel of the street lamps' light stands for: on low, the last of each 2 x 2.
#include "generated/light_limits.glsl"
#include "shading/pixel.glsl"

ivec2 pixel = HIGH_QUALITY ? ivec2(gl_FragCoord.xy) : min(ivec2(2.0 * gl_FragCoord.xy), ivec2(lens.size) - 1);
float along_axis = distance_at(pixel);
vec3 position = ray_through(vec2(pixel) + 0.5) * min(along_axis, 2.0 * LAMP_DISTANCE);
