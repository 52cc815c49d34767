// Gives each pane what the faked one in its place would have.
#define RELAYS
#include "common/hash.glsl"
#include "common/shot.glsl"
#include "generated/windows.glsl"
#include "geometry/mapping.glsl"

// Its normal as two halves, its paint, its bay's hash, and the height from the eye of its blind's lower edge.
layout(location = 0) flat out uvec4 pane;

#include "shade/materials/blinds.glsl"

void main() {
    relay();
    vec3 normal = placed_normal();
    Mapping mapping = map_vertex(normal);
    uint material = material_of(mapping.paint), seed = scramble((instance.seed << SEED_SHIFT >> SEED_SHIFT) + 1u);
    uint bits = hash_cell(ivec2(mapping.uv), seed + GOLDEN_RATIO);
    bool is_shop = has_flag(mapping.paint, FACADE_SHOPS) && mapping.uv.y < 1.0;
    vec3 shape = is_shop ? SHOP_WINDOW : window_shape(material), position = placed_position();
    float blind = mix(shape.z, shape.y, blind_drawn(bits, material, is_shop)) - fract(mapping.uv.y);
    uint paint = mapping.paint & ~PAINT_FLAGS | (is_shop ? FACADE_SHOPS << MATERIAL_SHIFT : 0u);
    pane = uvec4(packSnorm2x16(normal.xz), paint, bits, floatBitsToUint(position.y + blind * mapping.cell.y));
    gl_Position = to_clip(position);
}
