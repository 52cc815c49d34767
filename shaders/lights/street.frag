// The light of the real street lamps near the eye. Alpha stays 0 at pixels where this does not run.
#include "lights/clusters.glsl"
#include "lights/street_pixel.glsl"
#include "overhead/pool.glsl"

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
    float bottom = light.position.y + BELOW_GROUND;
    float seen = mix(1.0, spot_visibility(light, -towards, lit_normal, bottom, weight > 0.0), weight);
    float slant = min(saturate(dot(direction, lit_normal)) / max(direction.y, LOWEST_SLANT), 1.5);
    lamplight += colour_of(light.colour) * (pool * mix(seen * slant, 1.0, BOUNCED));
}

void main() {
    lit_normal = unpack_normal(words_at(pixel, along_axis));
    lit_at = position + vec3(eye_in_street.x, lens.eye.y + lens.level, eye_in_street.z);
    const int SIDE = int(2.0 * STREET_RADIUS / STREET_CELL);
    ivec2 cell = clamp(ivec2((lit_at.xz + STREET_RADIUS) * (1.0 / STREET_CELL)), 0, SIDE - 1);
    int count = visit_lights(storey_at(STREET), cell.y * SIDE + cell.x, 0);
    lamps = vec4(SHOW_CLUSTERS ? 4.0 * heat(count) : lamplight, 1.0);
}
