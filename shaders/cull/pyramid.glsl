// Occlusion tests against the depth pyramid (Hi-Z).
#include "generated/pyramid.glsl"

readonly buffer Pyramid { float pyramid[]; };

// Whether any of these pixels, corners included, may hold something farther than `nearest`.
bool pyramid_has_farther(ivec2 size, ivec2 first, ivec2 last, float nearest) {
    size = (size + (1 << BASE_SHIFT) - 1) >> BASE_SHIFT;
    first >>= BASE_SHIFT;
    last >>= BASE_SHIFT;
    int start = 0;
    // Climb until the rectangle spans few texels. A logarithm could round the wrong way.
    while (max(last.x - first.x, last.y - first.y) >= TEST_SPAN) {
        start += size.x * size.y;
        size = (size + 1) >> 1;
        first >>= 1;
        last >>= 1;
    }
    ivec2 texel = first;
    while (texel.y <= last.y && pyramid[start + texel.y * size.x + texel.x] > nearest) {
        texel = texel.x < last.x ? ivec2(texel.x + 1, texel.y) : ivec2(first.x, texel.y + 1);
    }
    return texel.y <= last.y;
}
