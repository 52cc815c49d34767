// A blended or transmissive material over the shaded picture. What is behind is dimmed, but not bent or blurred.
#include "common/luminance.glsl"
#include "generated/traits.glsl"
#undef RELAYED_CONSTANTS  // The material takes the inputs that they would need.
#define RELAYED_CONSTANTS 0
#include "geometry/slot.glsl"
#include "materials/fragment.glsl"
#include "shading/lighting.glsl"

layout(location = 0) in vec3 normal;
layout(location = 1) flat in vec2 slot_and_indoors;
layout(location = 0) out vec4 colour;

const float ROOM_SKY = 0.3;  // A room's own light is not known here, so glass in it gets this share of the sky's,
const vec3 ROOM_LAMPLIGHT = vec3(0.2, 0.17, 0.13);  // and this from its lamps.
const float FROSTING = 0.6;  // The share of transmitted light that the roughest surface scatters.

void main() {
    write_slot(slot_and_indoors.x);
    vec4 paint = painted();
    MaterialSample m = sample_fragment(paint.rgb, normal);
    if (paint.a < row.shown_from || paint.a >= row.solid_from) discard;

    Surface s = surface_in_the_open(own_position, normalize(own_position), m.normal, 0.0);
    s.sky = mix(s.sky, ROOM_SKY, slot_and_indoors.y);
    s.lamplight = mix(s.lamplight, ROOM_LAMPLIGHT, slot_and_indoors.y);
    float clear = row.transmission * (1.0 - m.metallic) * (1.0 - FROSTING * m.roughness * m.roughness);
    float passed = clear * luminance(response_of(m, -s.view).diffuse);
    m.colour *= 1.0 - clear;
    float hidden = 1.0 - passed, alpha = row.blends != 0u ? row.alpha * paint.a : 1.0;
    colour = vec4(reflected(s, m) * s.haze.a + s.haze.rgb * hidden, hidden) * alpha;
}
