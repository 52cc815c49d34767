// Where the surface crosses a listed edge, and the gradient there.
#include "common/texels.glsl"
#include "marching/grid.glsl"

TEXELS(Samples);
TEXELS(ListedEdges);

layout(constant_id = 1) const bool HAS_GAPS = true;  // Whether any sample may be unknown.

const float LARGEST_SAMPLE = 1e37;  // Stands for infinity, and leaves room for differences.
const float SMALLEST_RISE = 1e-37;

struct Crossing {
    uvec3 start;    // The edge's first sample.
    vec3 along;     // Its direction.
    float share;    // How far along it the surface is.
    vec3 downhill;  // Out of the solid, with a largest part of 1.
};

uint word_of(uvec4 texel, uint index) {
    uvec2 pair = mix(texel.xy, texel.zw, bvec2((index & 2u) != 0u));
    return (index & 1u) != 0u ? pair.y : pair.x;
}

uvec3 strides = uvec3(grid.size.y * grid.row_texels * 4u, grid.row_texels * 4u, 1u);

// `otherwise` stands in for an unknown sample.
float sample_at(uint index, float otherwise, out float is_known) {
    float value = uintBitsToFloat(word_of(texel_of(Samples, index >> 2), index));
    bool is_gap = HAS_GAPS && isnan(value);
    is_known = float(!is_gap);
    return is_gap ? otherwise : clamp(value, -LARGEST_SAMPLE, LARGEST_SAMPLE);
}

// The sample one step on or back, or else the middle one, and the number of steps that was really taken.
vec2 neighbour(uint index, float middle, uint stride, bool exists) {
    float is_known, value = sample_at(exists ? index + stride : index, middle, is_known);
    return vec2(value, exists ? is_known : 0.0);
}

// Central, or one-sided beside the border or an unknown sample.
float slope(vec2 before, vec2 after) {
    return (after.x - before.x) * (before.y + after.y > 1.0 ? 0.5 : 1.0);
}

// Cycles a vector so that `axis` comes first.
uvec3 from_axis(uvec3 vector, uint axis) {
    return axis == 0u ? vector : axis == 1u ? vector.yzx : vector.zxy;
}

vec2 slopes_across(uint index, float middle, uvec3 at, uvec3 size, uvec3 stride) {
    bvec3 before = greaterThan(at, uvec3(0u)), after = lessThan(at + 1u, size);
    return vec2(slope(neighbour(index, middle, -stride.y, before.y), neighbour(index, middle, stride.y, after.y)),
                slope(neighbour(index, middle, -stride.z, before.z), neighbour(index, middle, stride.z, after.z)));
}

vec3 by_largest(vec3 vector) {
    return vector / max(max(abs(vector.x), abs(vector.y)), abs(vector.z));
}

Crossing find_crossing(uint number) {
    uint listed = word_of(texel_of(ListedEdges, number >> 2), number), axis = listed >> AXIS_SHIFT;
    uvec3 start = word_start((listed & PLACE_MASK) / WORD_BITS) + uvec3(0u, 0u, listed & BIT_MASK);
    uvec3 at = from_axis(start, axis), size = from_axis(grid.size, axis), stride = from_axis(strides, axis);
    uint first = start.x * strides.x + start.y * strides.y + start.z, second = first + stride.x;
    float unused, low = sample_at(first, 0.0, unused), high = sample_at(second, 0.0, unused);
    float rise = max(abs(high - low), SMALLEST_RISE) * (floatBitsToInt(low) > 0 ? -1.0 : 1.0);
    float share = clamp(-low / rise, 0.0, 1.0);

    float along = mix(slope(neighbour(first, low, -stride.x, at.x > 0u), vec2(high, 1.0)),
                      slope(vec2(low, 1.0), neighbour(second, high, stride.x, at.x + 2u < size.x)), share);
    vec2 across = mix(slopes_across(first, low, at, size, stride),
                      slopes_across(second, high, at, size, stride), share);
    // Across a feature one sample thick, central differences cancel or point inward. The edge itself never does.
    vec3 downhill = -by_largest(vec3(along * sign(rise) > SMALLEST_RISE ? along : rise, across));
    downhill = axis == 0u ? downhill : axis == 1u ? downhill.zxy : downhill.yzx;
    return Crossing(start, vec3(equal(uvec3(axis), uvec3(0u, 1u, 2u))), share, downhill);
}
