// Reading the scan.
#include "generated/marching.glsl"

uniform usamplerBuffer RunSums;
uniform usamplerBuffer BlockSums;
uniform usamplerBuffer SectionSums;

// The edges, cells and triangles of all the runs before this one.
uvec3 before_run(uint run) {
    uint block = run / SCAN_WIDTH, section = block / SCAN_WIDTH;
    return (texelFetch(RunSums, int(run)) + texelFetch(BlockSums, int(block))
          + texelFetch(SectionSums, int(section))).xyz;
}
