// What a vertex passes on about a material of the table. Only shaders that define TABLE pay for it.
#include "geometry/placement.glsl"

#ifdef TABLE
#include "common/srgb.glsl"
#include "generated/tints.glsl"

layout(location = 4) out vec2 own_uv;
layout(location = 5) out vec4 own_tint;
layout(location = 6) out vec3 own_position;
layout(location = 7) flat out uint own_material;

// The vertex's sRGB colour and its alpha, as model/colours.py stores them.
vec4 vertex_tint() {
    uint word = packHalf2x16(vertex_cell);
    uvec2 halves = max(uvec2(word & 0xFFFFu, word >> 16), TINT_BASE) - TINT_BASE;
    uint bits = ~(halves.x | halves.y << TINT_BITS);
    // A material that comes from the instance may be on a built-in mesh, whose `cell` is no colour.
    bool has_tint = pattern_of(vertex_material) == PATTERN_TABLE;
    return mix(vec4(1.0), vec4(srgb_of(bits), float(bits >> 24 & TINT_OPAQUE) / float(TINT_OPAQUE)), bvec4(has_tint));
}

void pass_material() {
    vec4 tint = vertex_tint();
    own_uv = vertex_uv;
    own_tint = vec4(decode_srgb(tint.rgb), tint.a);
    own_position = placed_position();
    own_material = placed_material();
}
#else
void pass_material() {}
#endif
