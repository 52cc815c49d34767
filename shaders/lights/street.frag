// The light of the real street lamps near the eye.
#include "lights/clusters.glsl"
#include "lamps/pool.glsl"

layout(location = 0) out vec4 lamps;

const float BOUNCED = 0.26;        // The share of a lamp's light that comes off the street, and has no shadow.
const float LOWEST_SLANT = 0.45;   // The sine of its height below which an upright face gains no more.
const float MAP_FADE = 0.15;       // The last share of the map's width.

vec3 lit_at, lit_normal, lamplight = vec3(0.0);

// On open level ground it is exactly the lamp's pool in the overhead map.
void on_light(Light light) {
    vec3 towards = light.position - lit_at, direction = normalize(towards);
    float pool = pool_brightness(dot(towards.xz, towards.xz) / (light.reach * light.reach));
    float off_axis = max(abs(towards.x), abs(towards.z)) / (SPOT_TANGENT * max(towards.y, 1e-3));
    float weight = shadow_weight(light) * saturate((1.0 - off_axis) / MAP_FADE);
    float seen = mix(1.0, spot_visibility(light, -towards, lit_normal, light.position.y + BELOW_GROUND), weight);
    float slant = min(saturate(dot(direction, lit_normal)) / max(direction.y, LOWEST_SLANT), 1.5);
    lamplight += colour_of(light.colour) * (pool * mix(seen * slant, 1.0, BOUNCED));
}

void main() {
    ivec2 pixel = HIGH_QUALITY ? ivec2(gl_FragCoord.xy) : min(ivec2(2.0 * gl_FragCoord.xy), ivec2(lens.size) - 1);
    vec3 position = ray_through(vec2(pixel) + 0.5) * min(distance_at(pixel), 2.0 * LAMP_DISTANCE);
    lit_normal = unpack_normal(words_at(pixel));
    float distance = length(position);
    lit_at = position + vec3(eye_in_street.x, lens.eye.y, eye_in_street.y);
    Storey street = storey_at(STREET);
    street.light_count *= int(distance < LAMP_DISTANCE + 2.0);
    int count = visit_lights(street, cell_number(street, lit_at.xz), 0);
    if (SHOW_CLUSTERS) lamplight = 4.0 * heat(count);
    lamps = vec4(lamplight, 0.0);
}
