// The batch of views, and positions relative to a view's eye.
#include "common/rotation.glsl"
#include "generated/layouts.glsl"

uniform Views { View views[MOST_VIEWS]; };

const float THINNEST = 1e-4;  // Metres. Flat instances are taken to be this thick, and so still have normals.

uvec4 unpack_shorts(uvec2 words) {
    return words.xxyy >> uvec4(0, 16, 0, 16) & 0xFFFFu;
}

ivec2 unpack_tile(uint tile) {
    return ivec2(int(tile << 16), int(tile)) >> 16;
}

// Whole tiles cancel exactly before any rounding, so nothing shakes far from the origin.
vec3 from_eye(View view, ivec2 tile, vec3 position) {
    vec2 tiles = vec2(tile - view.tile) * TILE;
    precise vec3 relative = position + (vec3(tiles.x, 0.0, tiles.y) - view.eye);
    return relative;
}
