// A room's light is found once, in the middle of a coarse pixel, and its pattern and sunshine for each pixel.
#include "lights/room.glsl"
#include "shading/coarse_pixels.glsl"
#include "shading/openness.glsl"

vec3 position_at(ivec2 pixel) {
    return ray_through(vec2(pixel) + 0.5) * distance_at(pixel);
}

void shade(CoarsePixel coarse) {
    float along_axis = distance_at(coarse.first), open = HIGH_QUALITY ? openness(coarse.quad, along_axis) : 1.0;
    vec3 middle = 0.5 * (position_at(coarse.first) + position_at(coarse.quad + corner_offset(findMSB(coarse.corners))));
    uvec4 words = imageLoad(surfaces, coarse.first);
    LitSurface lit = light_room(words, middle, normalize(middle), along_axis * lens.footprint, open);
    [[dont_unroll]] do {
        ivec2 pixel = take_pixel(coarse);
        imageStore(picture, pixel, vec4(room_colour(lit, position_at(pixel)), 1.0));
    } while (coarse.corners != 0u);
}
