#include "shading/patterns/country.glsl"

layout(location = 0) out vec4 colour;

void main() {
    Surface surface = read_surface();
    surface.pattern = PATTERN_WATER;  // As a constant, which leaves the fields out.
    colour = lit(surface, country_finish(surface));
}
