// Screen-space shadows of mountains: a ray is marched towards the sun through the picture's distances.
#include "planets/shade/air.glsl"

layout(r32f) uniform readonly image2D distances;

const int SHADOW_STEPS = HIGH_QUALITY ? 20 : 4, STEPS_AT_ONCE = 4;
// All are shares of a point's distance from the eye, so shadows look alike at every scale.
const float FIRST_STEP = HIGH_QUALITY ? 0.006 : 0.025, LAST_STEP = HIGH_QUALITY ? 0.35 : 0.2;
const float SHADOW_BIAS = 0.002, PENUMBRA = 0.12;
const float THICKEST = 2.5;  // Steps. What lies farther in front of the ray is a nearer ridge, not its blocker.

// The share of sunlight that reaches the point seen at this pixel, `depth` metres along the view axis.
// Unless it `matters`, the result is not used, so the march is cut short.
float unshadowed(vec2 pixel, float depth, vec3 up, bool matters) {
    vec3 right = camera.across / camera.pixel, down = camera.down / camera.pixel;
    vec2 middle = camera.half_extent / camera.pixel;
    // In these axes a point's xy over its z is its pixel, from the picture's middle.
    mat3 axes = mat3(right / camera.pixel, down / camera.pixel, cross(right, down));
    vec3 start = vec3(pixel - middle, 1.0) + up * axes * SHADOW_BIAS, heading = planet.sun * axes;
    float growth = pow(LAST_STEP / FIRST_STEP, 1.0 / float(SHADOW_STEPS - 1)), reach = FIRST_STEP, blocked = 0.0;
    float nearness = 1.0 / depth;
    int left = matters ? SHADOW_STEPS : STEPS_AT_ONCE;
    do {
        [[unroll]] for (int step = 0; step < STEPS_AT_ONCE; step++) {
            vec3 point = start + heading * reach;
            ivec2 at = ivec2(clamp(point.xy * (1.0 / point.z) + middle, vec2(0.0), 2.0 * middle - 0.5));
            float behind = (point.z - imageLoad(distances, at).r * nearness) / reach;
            blocked = max(blocked, min(behind * (1.0 / PENUMBRA), 2.0 - behind * (2.0 / THICKEST)));
            reach *= growth;
        }
        left -= STEPS_AT_ONCE;
    } while (HIGH_QUALITY && left > 0 && blocked < 1.0);
    return 1.0 - min(blocked, 1.0);
}
