// Reading the G-buffer. Lavapipe loads from a storage image in a fifth of the time that it takes to fetch a texel.
#include "common/frame.glsl"
#include "generated/shading.glsl"
#include "geometry/gbuffer.glsl"
#include "shading/sky_depth.glsl"

layout(constant_id = 0) const bool HIGH_QUALITY = true;
layout(constant_id = 2) const bool LAMPS_OFF = false;  // By day, all that lamps light is compiled out.
layout(constant_id = 16) const bool UNEVEN = false;    // Whether the ground or the roads leave the world's level.
float lamps_on = LAMPS_OFF ? 0.0 : daylight.lamps;

layout(r32f) uniform readonly image2D distances;
layout(rgba32ui) uniform readonly uimage2D surfaces;

// Along the view axis, in metres.
float distance_at(ivec2 pixel) {
    return imageLoad(distances, pixel).r;
}

// The G-buffer is never cleared, so under the sky it holds some earlier frame, which derivatives would pick up.
// `along_axis` is the pixel's `distance_at`. It is passed in, since lavapipe would load it a second time.
uvec4 words_at(ivec2 pixel, float along_axis) {
    return mix(imageLoad(surfaces, pixel), uvec4(0u), bvec4(is_sky(along_axis)));
}

// The world's x and z for a point given from the eye: exact anywhere, but starting again every TILE metres.
vec2 wrapped_ground(vec2 from_eye) {
    return mod(from_eye + lens.eye_in_tile + 0.5 * TILE, TILE) - 0.5 * TILE;
}
