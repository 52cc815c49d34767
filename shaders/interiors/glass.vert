// Gives each real pane the tint, tilt and blind of the faked one that it replaces.
#define RELAYS
#include "common/hash.glsl"
#include "common/frame.glsl"
#include "geometry/mapping.glsl"
#include "materials/facade_look.glsl"

// Its normal as two snorms, its packed material, its bay's hash, and its blind's lower edge above the eye.
layout(location = 0) flat out uvec4 pane;

#include "shading/patterns/blinds.glsl"

void main() {
    relay();
    vec3 normal = placed_normal();
    Mapping mapping = map_vertex(normal);
    uint pattern = pattern_of(mapping.material), seed = scramble((instance.seed << SEED_SHIFT >> SEED_SHIFT) + 1u);
    uint bits = hash_cell(ivec2(mapping.uv), seed + GOLDEN_RATIO);
    bool is_shop = has_flag(mapping.material, FACADE_SHOPS) && mapping.uv.y < 1.0;
    vec3 shape = is_shop ? SHOP_WINDOW : look_of(mapping.material).window, position = placed_position();
    float blind = mix(shape.z, shape.y, blind_drawn(bits, pattern, is_shop)) - fract(mapping.uv.y);
    uint material = mapping.material & ~MATERIAL_FLAGS | (is_shop ? FACADE_SHOPS << PATTERN_SHIFT : 0u);
    pane = uvec4(packSnorm2x16(normal.xz), material, bits, floatBitsToUint(position.y + blind * mapping.cell.y));
    gl_Position = to_clip(position);
}
