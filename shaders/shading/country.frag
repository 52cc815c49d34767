#include "shading/patterns/country.glsl"

void main() {
    Surface surface = read_surface();
    surface.pattern = PATTERN_FIELDS;  // As a constant, which leaves the water out.
    colour = lit(surface, country_finish(surface));
}
