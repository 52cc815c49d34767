// `lens`, `daylight` and the rest of the FRAME_BLOCK record. Positions are relative to the eye.
#include "common/luminance.glsl"
#include "generated/layouts.glsl"
#include "generated/frame.glsl"

// Through a point of the picture, in pixels, to one metre along the view axis.
vec3 ray_through(vec2 pixel) {
    return lens.corner + lens.across * pixel.x + lens.down * pixel.y;
}
