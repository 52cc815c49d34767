// What a whole batch makes.
#include "terrain/bricks.glsl"

uniform usamplerBuffer Totals;

// Edges, cells and triangles.
uvec3 totals() {
    return texelFetch(Totals, 0).xyz;
}
