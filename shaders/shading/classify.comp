// Gives each pixel a family, joins the like pixels of each quad into coarse pixels, and lists each family's strips.
// It also turns depths into distances.
#include "common/frame.glsl"
#include "common/material_table.glsl"
#include "generated/light_limits.glsl"
#include "geometry/gbuffer.glsl"
#include "shading/families.glsl"
#include "shading/sky_depth.glsl"
#include "shading/strips.glsl"

layout(constant_id = 31) const bool JOINS = true;  // In a still, every pixel has its own light.

uniform sampler2D depth;
layout(rgba32ui) uniform readonly uimage2D surfaces;
layout(r32f) uniform writeonly image2D distances;
layout(rgba32ui) uniform writeonly uimage2D planes;
buffer Dispatches { Dispatch dispatches[]; };
writeonly buffer Strips { uint listed[]; };
buffer Extents { uint columns_then_rows[]; };  // A bit for each family in each column and row of strips.

// Pixels are joined if their distances differ by less than this many of their widths, and this share.
const float JOINED_WIDTHS = 16.0, JOINED_SHARE = 0.12;
// Indoors, shadows are shared too. Where there are any, a pixel's width and that difference must be under a texel.
const float JOINED_INDOORS = 0.05;
const float FINE_PIXEL = 0.003;  // Radians. In a coarser picture the steps in a shadow's edge would show.

struct Sample {
    uint family;
    uvec2 face;  // What must be the same in a coarse pixel.
    float distance, tolerance;
};

shared uint in_strip;

ivec2 size = imageSize(distances);
float pixel_width = lens.pixel, joined_share = min(JOINED_WIDTHS * pixel_width, JOINED_SHARE);
float joined_indoors = JOINED_INDOORS * step(pixel_width, FINE_PIXEL);

Sample classify(ivec2 pixel, float stored_depth) {
    bool is_inside = all(lessThan(pixel, size));
    uvec4 words = imageLoad(surfaces, min(pixel, size - 1));
    float distance = NEAR / max(stored_depth, FARTHEST_DEPTH), width = distance * lens.footprint;
    if (is_inside) imageStore(distances, pixel, vec4(distance));
    uint indoors = mix(SHADER_INTERIOR, SHADER_CEILING, faces_down(words));
    uint family = mix(family_of(pattern_of(words.w), width >= DETAIL_FADE.y), indoors, is_indoors(words.w));
    family = mix(NO_FAMILY, mix(family, SHADER_SKY, is_sky(distance)), is_inside);
    bool shares_shadows = family == indoors && distance < LIGHT_DISTANCE;
    float tolerance = mix(distance * joined_share, joined_indoors * step(width, JOINED_INDOORS), shares_shadows);
    uvec2 face = words.zw ^ mix(uvec2(0u), words.xy, bvec2(is_in_table(words.w)));
    return Sample(family, mix(uvec2(0u), face, bvec2(keeps_to_a_face(family))), distance, tolerance);
}

// Where the coarse pixel of `other` starts: at `corner` if it can join `earlier`, which starts one there.
uint joined(Sample other, uint otherwise, Sample earlier, uint corner, uint earlier_start) {
    uvec4 differences = uvec4(earlier.face, earlier.family, earlier_start) ^ uvec4(other.face, other.family, corner);
    bool is_close = JOINS && abs(earlier.distance - other.distance) < earlier.tolerance;
    return mix(otherwise, corner, (differences.x | differences.y | differences.z | differences.w) == 0u && is_close);
}

uvec4 codes_of(ivec2 quad) {
    vec4 depths = textureGather(depth, vec2(quad + 1) / vec2(size));
    Sample a = classify(quad, depths.w), b = classify(quad + ivec2(1, 0), depths.z);
    Sample c = classify(quad + ivec2(0, 1), depths.x), d = classify(quad + 1, depths.y);
    uvec4 firsts = uvec4(0u);
    firsts.y = joined(b, 1u, a, 0u, 0u);
    firsts.z = joined(c, joined(c, 2u, b, 1u, firsts.y), a, 0u, 0u);
    firsts.w = joined(d, joined(d, joined(d, 3u, c, 2u, firsts.z), b, 1u, firsts.y), a, 0u, 0u);
    return uvec4(a.family, b.family, c.family, d.family) | firsts << FAMILY_BITS;
}

// A dispatch has two rows of workgroups, since one row may be too short for the largest picture.
void list_strip(ivec2 strip, uint family) {
    uint place = atomicAdd(dispatches[family].strips, 1u);
    atomicMax(dispatches[family].columns, place / 2u + 1u);
    if (place < 2u) atomicAdd(dispatches[family].rows, 1u);
    if (place == 0u) dispatches[family].layers = 1u;
    listed[family * gl_NumWorkGroups.x * gl_NumWorkGroups.y + place] = strip.x | strip.y << 16;
}

void main() {
    ivec2 strip = ivec2(gl_WorkGroupID.xy);
    in_strip = 0u;
    barrier();
    uvec4 bits[CODE_BITS], seen = uvec4(0u);
    [[unroll]] for (int bit = 0; bit < CODE_BITS; bit++) bits[bit] = uvec4(0u);
    int number = 0;
    [[dont_unroll]] do {
        uvec4 codes = codes_of(quad_in(strip, number));
        seen |= uvec4(1u) << (codes & NO_FAMILY);
        [[unroll]] for (int bit = 0; bit < CODE_BITS; bit++) bits[bit] |= (codes >> bit & 1u) << number;
    } while (++number < QUADS_EACH);
    [[unroll]] for (int bit = 0; bit < CODE_BITS; bit++) imageStore(planes, plane_texel(strip, bit), bits[bit]);

    atomicOr(in_strip, (seen.x | seen.y | seen.z | seen.w) & ~(1u << NO_FAMILY));
    barrier();
    uint family = gl_LocalInvocationID.x, found = in_strip;
    if (family < 2u) atomicOr(columns_then_rows[family == 0u ? strip.x : gl_NumWorkGroups.x + strip.y], found);
    do {
        if (family < NO_FAMILY && (found >> family & 1u) != 0u) list_strip(strip, family);
    } while ((family += THREADS) < NO_FAMILY);
}
