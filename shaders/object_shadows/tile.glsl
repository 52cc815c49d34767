// Where a point near an instance falls in its own tile of the atlas. Define VOLUME_INDEX first.
#include "common/frame.glsl"
#include "generated/object_shadows.glsl"

layout(constant_id = 2) const uint ATLAS_SIZE = 1024u;

const float BORDER = 1.0;  // Texels that stay empty round a tile.
// The depth of the box's middle, and of its half. The rest is room for the bias on faces that are seen edge on.
const vec2 BOX_DEPTH = vec2(0.875, 0.1);

mat3 light_axes = mat3(cascades.basis[0], cascades.basis[1], cascades.basis[2]);
Volume volume = volume_at(VOLUME_INDEX);

// Texture coordinates and depth, of the box's middle,
vec3 tile_middle() {
    return vec3((volume.corner + 0.5 * volume.side) / float(ATLAS_SIZE), BOX_DEPTH.x);
}

// and what a step along the world's axes adds to them.
vec3 tile_step(vec3 metres) {
    float half_width = (0.5 * volume.side - BORDER) / float(ATLAS_SIZE);
    return metres * light_axes / volume.half_size * vec3(half_width, -half_width, -BOX_DEPTH.y);
}

// The low and high corners of the tile, less so many texels all round.
vec4 tile_within(float texels) {
    return vec4(volume.corner + texels, volume.corner + volume.side - texels) / float(ATLAS_SIZE);
}
