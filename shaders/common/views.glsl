// The batch of views, and positions relative to a view's eye.
#include "common/rotation.glsl"
#include "generated/layouts.glsl"

uniform Views { View views[MOST_VIEWS]; };

ivec2 unpack_tile(uint tile) {
    return ivec2(int(tile << 16), int(tile)) >> 16;
}

// Whole tiles cancel exactly before any rounding, so nothing shakes far from the origin.
vec3 from_eye(View view, ivec2 tile, vec3 position) {
    vec2 tiles = vec2(tile - view.tile) * TILE;
    precise vec3 relative = position + (vec3(tiles.x, 0.0, tiles.y) - view.eye);
    return relative;
}
