// Writes the id target, only in frames whose labels are wanted.
#include "generated/slopes.glsl"

#ifdef LABELLED
layout(location = 1) out uvec2 slot_target;

const float LARGEST_HALF = 65000.0;

// Beside the slot goes the relative screen-space gradient of 1 / depth, from which the host finds normals.
void write_slot(float slot) {
    vec2 slope = vec2(dFdx(gl_FragCoord.w), dFdy(gl_FragCoord.w)) * (SLOPE_SCALE / gl_FragCoord.w);
    slot_target = uvec2(slot, packHalf2x16(clamp(slope, -LARGEST_HALF, LARGEST_HALF)));
}
#else
void write_slot(float slot) {}
#endif
