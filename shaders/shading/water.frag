#include "shading/patterns/country.glsl"

void main() {
    Surface surface = read_surface();
    surface.pattern = PATTERN_WATER;  // As a constant, which leaves the fields out.
    colour = lit(surface, country_finish(surface));
}
