// How a kernel moves the instances of the moving page.
#include "common/material.glsl"
#include "common/rotation.glsl"
#include "generated/layouts.glsl"
#include "generated/moving.glsl"

buffer Moving { Instance moving[]; };

// `position` is the middle of its underside, from the origin of a tile.
void move(uint index, ivec2 from_tile, vec3 position, vec4 rotation) {
    ivec2 tile = ivec2(round(position.xz / TILE));
    position.xz -= vec2(tile) * TILE;
    tile += from_tile;
    moving[index].position = position;
    moving[index].anchor = position;
    moving[index].tile = uint(tile.x) & 0xFFFFu | uint(tile.y) << 16;
    moving[index].rotation = rotation;
}

// The phase of its cycle, and how much it strides, sits and reaches forward, each from 0 to 1.
void set_pose(uint index, vec4 pose) {
    moving[index].pose = uvec2(packUnorm2x16(pose.xy), packUnorm2x16(pose.zw));
}

// Whether a tunnel's lamps light all of it.
void set_in_tunnel(uint index, bool is_in) {
    moving[index].material.x = moving[index].material.x & ~IN_TUNNEL | (is_in ? IN_TUNNEL : 0u);
}

// Hides an instance until it is next moved.
void hide(uint index) {
    moving[index].anchor.y = OUT_OF_SIGHT;
}
