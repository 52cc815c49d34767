// Value noise in three dimensions, with its gradient.
#include "common/hash.glsl"

const uvec3 LATTICE_STRIDES = uvec3(0x8DA6B343u, 0xCB1AB31Fu, 0xD8163841u);

vec4 corner_values(uvec4 bits) {
    return vec4(ivec4((bits ^ bits >> 15) * 0x846CA68Bu));
}

// The gradient in xyz, and in w the value, from -0.5 to 0.5. Features are one unit wide.
vec4 solid_noise(vec3 at) {
    uvec3 cell = uvec3(ivec3(floor(at))) * LATTICE_STRIDES;
    uvec4 bits = cell.x + cell.y + cell.z
               + uvec4(0, 1, 0, 1) * LATTICE_STRIDES.x + uvec4(0, 0, 1, 1) * LATTICE_STRIDES.z;
    vec4 low = corner_values(bits), rise = corner_values(bits + LATTICE_STRIDES.y) - low;
    vec3 within = fract(at), eased = within * within * (3.0 - 2.0 * within);
    vec4 corners = low + rise * eased.y;
    vec2 rows = mix(corners.xz, corners.yw, eased.x), steps = corners.yw - corners.xz;
    vec3 slope = vec3(mix(steps.x, steps.y, eased.z), bilinear(rise, eased.xz), rows.y - rows.x);
    return vec4(slope * 6.0 * within * (1.0 - within), mix(rows.x, rows.y, eased.z)) * exp2(-32.0);
}
