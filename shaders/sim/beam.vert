// Covers the pixels that a near car's headlights can reach.
#include "generated/light_limits.glsl"
#include "sim/beam.glsl"
#include "sim/car_lamps.glsl"

layout(location = 0) out vec3 ray;
layout(location = 1) flat out vec4 lamp_and_strength;
layout(location = 2) flat out vec2 axis;
layout(location = 3) out vec2 pixel;

const float FADE = 14.0;  // The last metres of LAMP_DISTANCE.

void main() {
    vec3 lamp = lamps_at(1.0);
    vec2 low = vec2(1.0), high = vec2(-1.0);
    float farthest = 0.0;
    [[unroll]] for (int number = 0; number < 8; number++) {
        float ahead = float(number & 1) * BEAM_LENGTH, side = float(number & 2) - 1.0;
        vec3 own = vec3(ahead, number < 4 ? -LAMP_HEIGHT : BEAM_TOP, side * (BEAM_ROOT + BEAM_SPREAD * ahead));
        vec4 clip = views[0].clip_from_eye * vec4(lamp + turn(car.axis, own), 1.0);
        // An edge from a corner behind the eye may leave the picture on any side.
        low = min(low, clip.w > NEAR ? clip.xy / clip.w : vec2(-1.0));
        high = max(high, clip.w > NEAR ? clip.xy / clip.w : vec2(1.0));
        farthest = max(farthest, clip.w);
    }
    float strength = farthest > NEAR ? clamp((LAMP_DISTANCE - length(lamp)) / FADE, 0.0, 1.0) : 0.0;
    low = max(low, -1.0);
    vec2 screen = low + max(min(high, 1.0) - low, 0.0) * (0.5 + 0.5 * corner) * float(strength > 0.0);
    pixel = (0.5 + 0.5 * screen) * lens.size;
    ray = ray_through(pixel);
    lamp_and_strength = vec4(lamp, strength);
    axis = car.axis;
    gl_Position = vec4(screen, 0.0, 1.0);
}
