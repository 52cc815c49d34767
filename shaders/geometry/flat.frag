#include "geometry/slot.glsl"
#ifdef TABLE
#include "materials/fragment.glsl"
#endif

layout(location = 0) flat in vec4 colour_and_slot;

layout(location = 0) out vec4 colour;

void main() {
    colour = vec4(colour_and_slot.rgb, 1.0);
    write_slot(colour_and_slot.a);
#ifdef TABLE
    vec4 paint = painted();
    colour.rgb *= mix(vec3(1.0), encode_srgb(paint.rgb), bvec3(is_in_table(own_material)));
    if (CUTS_OUT && paint.a < row.shown_from) discard;
#endif
}
