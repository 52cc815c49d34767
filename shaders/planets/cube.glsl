// The cube of world/planets/cube.py.
#include "generated/relief.glsl"

// Columns: where u runs, where v runs, and outwards.
mat3 face_axes(uint face) {
    vec3 first = vec3(equal(uvec3(face >> 1), uvec3(0u, 1u, 2u)));
    float side = (face & 1u) == 0u ? 1.0 : -1.0;
    return mat3(first.zxy * side, first.yzx, first * side);
}

vec3 spread(vec3 on_cube) {
    return on_cube * (1.0 - SPREAD + SPREAD * on_cube * on_cube);
}
