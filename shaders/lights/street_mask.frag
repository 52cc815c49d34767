// Marks what real street lamps may light, so that the early depth test spares the rest of the picture.
#include "lights/street_pixel.glsl"

const float MARGIN = 2.0;  // Metres.

void main() {
    gl_FragDepth = float(is_indoors(words_at(pixel, along_axis).w) || length(position) >= LAMP_DISTANCE + MARGIN);
}
