// Reads the pool's points.
#include "common/texels.glsl"
#include "planets/patches/pool.glsl"

TEXELS(Points);

vec4 point_at(int index) {
    return uintBitsToFloat(texel_of(Points, index));
}

// Along the ground, straight up, and along the ground again.
mat3 box_axes(Patch piece) {
    vec3 side = normalize(cross(piece.anchor, vec3(equal(uvec3(piece.face >> 1), uvec3(1u, 2u, 0u)))));
    return mat3(side, piece.anchor, cross(side, piece.anchor));
}
