#include "shading/outdoor_pixels.glsl"
#include "shading/patterns/country.glsl"
#include "shading/patterns/outskirts.glsl"

Finish finish_of(inout Surface s) {
    s.pattern = FAMILY == SHADER_WATER ? PATTERN_WATER : PATTERN_FIELDS;  // A constant, which leaves the other out.
    if (FAMILY != SHADER_WATER && OUTSKIRTS != OUTSKIRTS_FIELDS) return outskirts_finish(s);
    return country_finish(s);
}
