// An inside-out box round all that a near car's headlights reach, so that it is drawn from within too.
#include "common/texels.glsl"
#include "agents/beam.glsl"
#include "agents/car_lamps.glsl"

layout(location = 0) out vec3 position;
layout(location = 1) flat out vec4 lamp_and_strength;
layout(location = 2) flat out vec3 axis;
layout(location = 3) out vec3 screen;

TEXELS(NearCars);  // A bit for each car.
layout(push_constant) uniform Push { uint squads; };  // No squad after this many has a bit set.

const uint BOX_CORNERS = 8u, NONE = ~0u;
const int TEXEL_BITS = 128;
const float FADE = 14.0;  // The last metres of HEADLIGHTS_UNTIL.

// The number of the near car that has `rank` near cars before it.
uint near_car(uint rank) {
    uint found = NONE, word = 0u;
    for (int texel = 0; texel * TEXEL_BITS < int(squads * GROUP_SIZE) && found == NONE; texel++) {
        uvec4 words = texel_of(NearCars, texel);
        [[unroll]] for (int part = 0; part < 4; part++) {
            bool is_here = rank < uint(bitCount(words[part])) && found == NONE;
            found = is_here ? uint(4 * texel + part) * 32u : found;
            word = is_here ? words[part] : word;
            rank -= found == NONE ? uint(bitCount(words[part])) : 0u;
        }
    }
    for (; rank > 0u && word != 0u; rank--) word &= word - 1u;
    return found == NONE ? NONE : found + uint(findLSB(word));
}

void main() {
    uint number = near_car(uint(gl_VertexIndex) / BOX_CORNERS);
    bool exists;
    Instance car = car_at(number == NONE ? 0u : number, exists);
    vec3 lamp = lamps_at(car, 1.0), corner = vec3(ivec3(gl_VertexIndex) >> ivec3(2, 1, 0) & 1);
    float ahead = corner.x * BEAM_LENGTH, aside = (2.0 * corner.z - 1.0) * (BEAM_ROOT + BEAM_SPREAD * ahead);
    position = lamp + rotate(car.rotation, vec3(ahead, mix(-LAMP_HEIGHT, BEAM_TOP, corner.y), aside));
    lamp_and_strength = vec4(lamp, clamp((HEADLIGHTS_UNTIL - length(lamp)) / FADE, 0.0, 1.0));
    axis = rotate(car.rotation, vec3(1.0, 0.0, 0.0));
    bool is_unused = number == NONE || !exists;
    gl_Position = is_unused ? vec4(0.0, 0.0, 0.0, 1.0) : views[0].clip_from_eye * vec4(position, 1.0);
    screen = gl_Position.xyw;
}
