#include "shading/outdoor_pixels.glsl"
#include "shading/patterns/country.glsl"

Finish finish_of(inout Surface s) {
    s.pattern = FAMILY == SHADER_WATER ? PATTERN_WATER : PATTERN_FIELDS;  // A constant, which leaves the other out.
    return country_finish(s);
}
