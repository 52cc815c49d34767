#include "geometry/gbuffer.glsl"
#include "geometry/slot.glsl"
#ifdef TABLE
#include "materials/fragment.glsl"
#include "materials/packing.glsl"
#endif

layout(location = 0) in vec3 normal;
layout(location = 1) in vec2 uv_in_steps;
layout(location = 2) flat in uvec4 face;
layout(location = 3) flat in vec4 facet_and_slot;

layout(location = 0) out uvec4 surface;

void main() {
    surface = pack_pixel(face, uv_in_steps, normal + facet_and_slot.xyz);
    write_slot(facet_and_slot.w);
#ifdef TABLE
    vec4 paint = painted();
    MaterialSample m = sample_fragment(paint.rgb, normal + facet_and_slot.xyz);
    surface = mix(surface, pack_sample(face, m, encode_srgb(m.colour)), bvec4(is_in_table(face.w)));
    if (CUTS_OUT && paint.a < row.solid_from) discard;
#endif
}
