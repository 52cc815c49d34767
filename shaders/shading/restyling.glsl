// Lays a scene's own material over a built-in surface. Its uv is in metres, with v running down a wall or a roof.
#include "materials/sampling.glsl"
#include "shading/surface.glsl"

const float BEARING_STEP = radians(360.0) / 64.0;
const float STRETCHES = 8.0;  // Steps in each doubling of a slope's length against its height.
const float MOST_DISTORTION = 1.3;  // Doublings between a step in a face's own uv and its true length.

// By the world's axes, or along a slope and down it. Those go in steps, or a dome would scatter its picture.
Footprint projected(Surface s) {
    bool is_level = abs(s.normal.y) > (s.pattern == PATTERN_ROOF_TILES ? 0.995 : 0.7);
    float bearing = round(atan(s.normal.x, s.normal.z + 1e-6) / BEARING_STEP) * BEARING_STEP;
    float stretch = exp2(round(-STRETCHES * log2(length(s.normal.xz) + 1e-6)) / STRETCHES);
    mat2x3 axes = mat2x3(mix(vec3(cos(bearing), 0.0, -sin(bearing)), vec3(1.0, 0.0, 0.0), bvec3(is_level)),
                         mix(vec3(0.0, -stretch, 0.0), vec3(0.0, 0.0, 1.0), bvec3(is_level)));
    return Footprint(vec3(s.in_tile.x, s.world.y, s.in_tile.y) * axes, s.across * axes, s.down * axes);
}

Footprint either(Footprint first, Footprint second, bool takes_second) {
    bvec2 which = bvec2(takes_second);
    return Footprint(mix(first.uv, second.uv, which), mix(first.across, second.across, which),
                     mix(first.down, second.down, which));
}

// From the wall's own corner and its lowest floor.
Footprint on_wall(Surface s) {
    mat2x3 axes = mat2x3(vec3(s.normal.z, 0.0, -s.normal.x), vec3(0.0, -1.0, 0.0));
    return Footprint(s.uv * s.cell * vec2(1.0, -1.0), s.across * axes, s.down * axes);
}

// The metres of uv in a sample's width towards a neighbouring pixel, and by how many doublings their length is off.
vec3 uv_step(Surface s, ivec2 pixel, float expected) {
    pixel = clamp(pixel, ivec2(0), imageSize(surfaces) - 1);
    vec2 change = (unpack_uv(words_at(pixel, distance_at(pixel))) - s.uv) * s.cell * lens.sample_width;
    return vec3(change, abs(log2(length(change) / expected + 1e-9)));
}

// Of the neighbours on both sides, the one that is likelier to lie on the same face.
vec3 uv_gradient(Surface s, ivec2 pixel, ivec2 way, float expected) {
    vec3 ahead = uv_step(s, pixel + way, expected), behind = uv_step(s, pixel - way, expected) * vec3(-1.0, -1.0, 1.0);
    return mix(ahead, behind, bvec3(behind.z < ahead.z));
}

// Paving follows its kerb, and a flat roof its building, wherever the face has a uv that says how.
Footprint on_ground(Surface s, ivec2 pixel) {
    vec3 across = uv_gradient(s, pixel, ivec2(1, 0), length(s.across));
    vec3 down = uv_gradient(s, pixel, ivec2(0, 1), length(s.down));
    const uvec4 LAID = uvec4(PATTERN_STREET, PATTERN_PAVING, PATTERN_PARKING, PATTERN_FLAT_ROOF);
    float is_laid = float(any(equal(uvec4(s.pattern), LAID)));
    const vec2 DOWNWARD = vec2(1.0, -1.0);
    Footprint own = Footprint(s.uv * s.cell * DOWNWARD, across.xy * DOWNWARD, down.xy * DOWNWARD);
    return either(projected(s), own, max(across.z, down.z) < MOST_DISTORTION * is_laid);
}

void restyle(inout Surface s, ivec2 pixel) {
    Material row = material_at(restyling_row(s.material, s.look.wall));
#ifdef WALLS
    Footprint at = either(projected(s), on_wall(s), abs(s.normal.y) < 0.1);
#else
    Footprint at = on_ground(s, pixel);
#endif
    s.replaced = row.replaces;
    s.own_share = float(row.replaces != REPLACES_NOTHING);
    s.own = sample_material(row, colour_texel(row, at).rgb * colour_of(row.colour), at, s.normal, s.across, s.down);
    s.colour = mix(s.colour, colour_of(row.mean_colour), bvec3(row.replaces >= REPLACES_COLOUR));
}
