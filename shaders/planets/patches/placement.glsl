// A vertex of a patch, relative to the eye. The grid has one more ring than the patch, which hangs down as a skirt.
#include "common/views.glsl"
#include "planets/patches/points.glsl"

layout(location = 0) in uint listed_index;

struct Placed {
    vec3 position;
    vec3 up;
    float height;  // Metres, and below zero under the sea.
    uint planet;
    float slot;    // For the id target. The next one is the planet's sea.
};

// The geomorphing weight: 0 where a finer patch may adjoin, and 1 where a coarser one may.
float morph(Patch piece, Globe globe, vec3 sphere_from_eye) {
    float distance = length(vec4(sphere_from_eye + globe.lift, globe.altitude)) / (width_of(piece) * globe.radius);
    return piece.level == 0u ? 0.0 : clamp((distance - MORPH_START) / (2.0 * SPLIT_RANGE - MORPH_START), 0.0, 1.0);
}

vec4 ground_point(Patch piece, Globe globe, vec3 on_sphere, float height) {
    return vec4(raised(piece, globe, on_sphere, surface_height(globe, height)), height);
}

vec4 coarse_point(Patch piece, Globe globe, ivec2 grid) {
    vec3 on_sphere = point_at(point_index(piece.slot, grid)).xyz;
    return ground_point(piece, globe, on_sphere, point_at(parent_index(piece, grid)).w);
}

Placed place() {
    Leaf leaf = leaf_at(listed_index);
    Patch piece = patch_at(leaf.slot);
    Globe globe = globe_at(piece.planet);
    ivec2 ringed = ivec2(gl_VertexIndex & (1 << COLUMN_BITS) - 1, gl_VertexIndex >> COLUMN_BITS) - 1;
    ivec2 grid = clamp(ringed, 0, CELLS), odd = grid & 1;
    vec4 point = point_at(point_index(piece.slot, grid));
    // An odd point lies midway along an edge, or the diagonal, of one of the parent's cells.
    vec4 coarse = 0.5 * (coarse_point(piece, globe, grid - odd) + coarse_point(piece, globe, grid + odd));
    vec4 fine = ground_point(piece, globe, point.xyz, point.w);
    vec4 shape = mix(fine, coarse, morph(piece, globe, leaf.anchor + point.xyz));
    vec3 up = piece.anchor + point.xyz / globe.radius;
    vec3 position = leaf.anchor + (shape.xyz - up * (ringed == grid ? 0.0 : skirt_depth(piece, globe)));
    gl_Position = views[0].clip_from_eye * vec4(position, 1.0);
    return Placed(position, up, shape.w, piece.planet, float(1u + 2u * piece.planet));
}

// Metres above the sea. It is never negative on a dry planet.
float height_above_sea(Placed placed) {
    return placed.height - globe_at(placed.planet).lowest;
}
