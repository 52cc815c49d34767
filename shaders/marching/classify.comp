// A thread for each word: masks of its samples that are inside and that are not NaN, and both shifted by a sample.
#include "common/texels.glsl"
#include "marching/grid.glsl"

TEXELS(Samples);
writeonly buffer Masks { uvec4 masks[]; };
writeonly buffer Gaps { uint has_gaps; };

const int INFINITY_BITS = 0x7F800000, MAGNITUDE = 0x7FFFFFFF;

uint nibble(bvec4 flags, uint shift) {
    uvec4 bits = mix(uvec4(0u), uvec4(1u, 2u, 4u, 8u) << shift, flags);
    return bits.x | bits.y | bits.z | bits.w;
}

// Inside and unknown. Compared as integers, since a device may take a subnormal float for zero.
uvec2 classify(uint texel, uint shift) {
    ivec4 bits = ivec4(texel_of(Samples, min(texel, grid.size.x * grid.size.y * grid.row_texels - 1u)));
    return uvec2(nibble(greaterThan(bits, ivec4(0)), shift),
                 nibble(greaterThan(bits & MAGNITUDE, ivec4(INFINITY_BITS)), shift));
}

uint lowest_bits(uint count) {
    return count >= WORD_BITS ? ~0u : (1u << count) - 1u;
}

void main() {
    uint word = gl_GlobalInvocationID.x;
    if (word >= word_count) return;
    uvec3 start = word_start(word);
    uint texel = (start.x * grid.size.y + start.y) * grid.row_texels + start.z / 4u, left = grid.size.z - start.z;
    uvec2 here = uvec2(0u);
    [[unroll]] for (uint shift = 0u; shift < WORD_BITS; shift += 4u) here |= classify(texel++, shift);
    uvec2 next = here >> 1 | classify(texel, 0u) << BIT_MASK;
    masks[word] = uvec4(here.x, next.x, ~here.y & lowest_bits(left), ~next.y & lowest_bits(left - 1u));
    if ((here.y & lowest_bits(left)) != 0u) has_gaps = 1u;
}
