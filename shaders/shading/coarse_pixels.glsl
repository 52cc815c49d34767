// The main function of a family's shader, which calls `shade` for each of its coarse pixels in one strip.
// A coarse pixel is one to four pixels of a quad that are alike enough to share what varies slowly.
#include "shading/families.glsl"
#include "shading/pixel.glsl"
#include "shading/strips.glsl"

layout(rgba16f) uniform image2D picture;
layout(rgba32ui) uniform readonly uimage2D planes;
readonly buffer Dispatches { Dispatch dispatches[]; };
readonly buffer Strips { uint listed[]; };

struct CoarsePixel {
    ivec2 quad;    // The quad's top left pixel.
    ivec2 first;   // The first pixel that it covers.
    uint corners;  // A bit for each that it covers, along the top row and then the bottom one.
};

void shade(CoarsePixel coarse);

// Removes a pixel and returns it. Loop with `do ... while (coarse.corners != 0u)`.
ivec2 take_pixel(inout CoarsePixel coarse) {
    int corner = int(0x12131210u >> 2u * coarse.corners & 3u);  // A table of `findLSB`, which is slow on a CPU.
    coarse.corners &= coarse.corners - 1u;
    return coarse.quad + corner_offset(corner);
}

void main() {
    uint place = 2u * gl_WorkGroupID.x + gl_WorkGroupID.y, count = dispatches[FAMILY].strips;
    ivec2 strips = (imageSize(picture) - 1) / ivec2(STRIP_WIDTH, STRIP_HEIGHT) + 1;
    uint entry = listed[FAMILY * strips.x * strips.y + min(place, count - 1u)];
    ivec2 strip = ivec2(entry & 0xFFFFu, entry >> 16);

    // The pixels at which a coarse pixel of this family starts, laid out as a plane.
    uvec4 left = uvec4(place < count ? ~0u >> 32 - QUADS_EACH : 0u);
    [[unroll]] for (int bit = 0; bit < FAMILY_BITS; bit++) {
        left &= imageLoad(planes, plane_texel(strip, bit)) ^ (FAMILY >> bit & 1u) - 1u;
    }
    uvec4 right = imageLoad(planes, plane_texel(strip, FAMILY_BITS));
    uvec4 lower = imageLoad(planes, plane_texel(strip, FAMILY_BITS + 1));
    left &= uvec4(~0u, right.y & ~lower.y, ~right.z & lower.z, right.w & lower.w);
    if (left != uvec4(0u)) [[dont_unroll]] do {
        int first = left.x != 0u ? 0 : left.y != 0u ? 1 : left.z != 0u ? 2 : 3;
        bvec4 is_first = equal(ivec4(0, 1, 2, 3), ivec4(first));
        uvec4 words = mix(uvec4(0u), left, is_first);
        int number = findLSB(words.x | words.y | words.z | words.w);
        left ^= words & 1u << number;
        uvec4 firsts = right >> number & 1u | (lower >> number & 1u) << 1;
        uvec4 covered = mix(uvec4(0u), uvec4(1, 2, 4, 8), equal(firsts, uvec4(first)));
        ivec2 quad = quad_in(strip, number);
        shade(CoarsePixel(quad, quad + corner_offset(first), covered.x | covered.y | covered.z | covered.w));
    } while (left != uvec4(0u));
}
