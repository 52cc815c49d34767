// Reads the three levels of the prefix sum.
#include "common/texels.glsl"
#include "generated/marching.glsl"

TEXELS(RunSums);
TEXELS(BlockSums);
TEXELS(SectionSums);

// The edges, cells and triangles of all the runs before this one.
uvec3 before_run(uint run) {
    uint block = run / SCAN_WIDTH, section = block / SCAN_WIDTH;
    return (texel_of(RunSums, run) + texel_of(BlockSums, block) + texel_of(SectionSums, section)).xyz;
}
