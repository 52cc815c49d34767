// The corners of a volume, for the camera. The vertex's three bits say to which side, top and end each belongs.
#include "common/views.glsl"
#include "generated/draw_lists.glsl"

readonly buffer Commands { DrawCommand commands[]; };  // Those that drew the tiles.

#define VOLUME_INDEX commands[gl_InstanceIndex].first_instance
#include "object_shadows/tile.glsl"

// Nothing is interpolated, so a pixel's shade does not depend on how the volume was cut.
layout(location = 0) flat out vec4 eye_and_strength;  // The eye, in the tile's coordinates,
layout(location = 1) flat out mat3 rays;              // and there the ray through a pixel, from its x, y and 1.
layout(location = 4) flat out vec4 bounds;
layout(location = 5) flat out vec2 fading;            // The depth at which the shadow ends, and its rate before.

const float BIAS = 0.02;       // Metres.
const float FADING_END = 0.3;  // The last share of the longest volume.

void main() {
    ivec3 bits = ivec3(gl_VertexIndex, gl_VertexIndex >> 1, gl_VertexIndex >> 2) & 1;
    vec2 edges = bits.z == 0 ? volume.starts : volume.ends;
    float along = bits.y == 0 ? edges.y : edges.x;
    vec3 position = volume.centre + light_axes * vec3((2.0 * vec2(bits.xy) - 1.0) * volume.half_size.xy, along);
    gl_Position = views[0].clip_from_eye * vec4(position, 1.0);
    rays = mat3(tile_step(lens.across), tile_step(lens.down), tile_step(lens.corner));
    eye_and_strength = vec4(tile_middle() - tile_step(volume.centre + light_axes[2] * BIAS), volume.strength);
    bounds = tile_within(0.5 * BORDER);
    float longest = volume.reach / volume.half_size.z * BOX_DEPTH.y;
    fading = vec2(BOX_DEPTH.x - longest, 1.0 / (FADING_END * longest));
}
