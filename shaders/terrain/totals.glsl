// What a whole batch makes.
#include "common/texels.glsl"
#include "terrain/bricks.glsl"

TEXELS(Totals);

// Edges, cells and triangles.
uvec3 totals() {
    return texel_of(Totals, 0).xyz;
}
