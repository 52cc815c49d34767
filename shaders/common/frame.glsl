// `lens`, `daylight` and the rest of the SHOT record. Positions are relative to the eye.
#include "generated/layouts.glsl"
#include "generated/frame.glsl"

// Through a point of the picture, in pixels, to one metre along the view axis.
vec3 ray_through(vec2 pixel) {
    return lens.corner + lens.across * pixel.x + lens.down * pixel.y;
}

float luminance(vec3 colour) {
    return dot(colour, vec3(0.2126, 0.7152, 0.0722));
}
