// Clustered shading: the loop over a pixel's lights, and their shadow maps.
#include "common/filtering.glsl"
#include "lights/tables.glsl"
#include "shading/pixel.glsl"

layout(constant_id = 8) const bool CLUSTERED = true;
layout(constant_id = 9) const bool SHOW_CLUSTERS = false;
layout(constant_id = 10) const float MAP_SIZE = 256.0;

uniform sampler2DArrayShadow light_shadows;

const float SPOT_LIFT = 1.6;    // Normal offset in texels, against shadow acne.
const float PENUMBRA = 0.85;    // Texels from the middle to each tap, on high.
const vec2 FIRST_TAP = vec2(1.0, 0.4);  // The other three are quarter turns on.
const float HOTTEST = 12.0;     // Lights in a cluster that shows red.

void on_light(Light light);

// Calls `on_light` for each light of the cell's cluster. Returns how many there were.
int visit_lights(Storey storey, int cell, int room) {
    int count = 0;
    if (!CLUSTERED) {
        for (; count < storey.light_count; count++) {
            Light light = light_at(storey.first_light + count);
            if (may_enter(light, room)) on_light(light);
        }
        return count;
    }
    int first = (storey.first_cluster + cell) * CLUSTER_TEXELS, end = storey.light_count > 0 ? int(CLUSTER_LIGHTS) : 0;
    uvec4 listed = texel_of(Clusters, first);
    // The test comes last, since lavapipe runs the whole body once more for a test that comes first.
    // The `if` keeps the sums of a lane that has left the loop.
    bool goes_on = end > 0 && (listed.x & NO_LIGHT) != NO_LIGHT;
    do {
        [[dont_flatten]] if (goes_on) {
            on_light(light_at(storey.first_light + int(listed.x & NO_LIGHT)));
            listed = listed >> 16 | listed.yzwx << 16;
            bool needs_more = ++count % LISTED_IN_A_TEXEL == 0 && count < end;
            if (needs_more) listed = texel_of(Clusters, first + count / LISTED_IN_A_TEXEL);
            goes_on = count < end && (listed.x & NO_LIGHT) != NO_LIGHT;
        }
    } while (goes_on);
    return count;
}

float shadow_weight(Light light) {
    return float(int(light.shadow >> 16)) * (1.0 / WEIGHT_STEPS);
}

// The sampler keeps to level 0, so derivatives do not matter in a loop. Giving them costs lavapipe far more.
float map_tap(vec4 at, vec2 texels) {
    return texture(light_shadows, at + vec4(texels * (PENUMBRA / MAP_SIZE), 0.0, 0.0));
}

// The share of a spot that its map lets through to a point, `offset` from it. `bottom` is where the map ends.
// Unless it `matters`, the result will be multiplied by zero, so one tap is taken and not four.
float spot_visibility(Light light, vec3 offset, vec3 normal, float bottom, bool matters) {
    offset += normal * (-offset.y * (2.0 * SPOT_TANGENT * SPOT_LIFT / MAP_SIZE));
    float nearness = 1.0 / max(-offset.y, NEAR), slot = float(halves_of(light.shadow).x);
    vec4 at = vec4(0.5 + offset.xz * (nearness * 0.5 / SPOT_TANGENT), slot, NEAR * max(nearness - 1.0 / bottom, 0.0));
    if (!HIGH_QUALITY) return map_tap(at, vec2(0.0));
    vec2 aside = FIRST_TAP;
    float sum = 0.0;
    int left = matters ? 4 : 1;
    [[dont_unroll]] do {
        sum += map_tap(at, aside);
        aside = vec2(-aside.y, aside.x);
    } while (--left > 0);
    return 0.25 * sum;
}

// A heat map of the count: black for none, and then from blue through green to red.
vec3 heat(int lights) {
    float share = saturate(float(lights) / HOTTEST);
    return lights == 0 ? vec3(0.01) : 0.6 * clamp(1.5 - abs(4.0 * share - vec3(3.2, 2.0, 0.8)), 0.02, 1.0);
}
