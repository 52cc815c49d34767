// The sprite's uv comes from the pixel and not from the corners, so a polygon shades it exactly as a quad does.
#include "generated/layouts.glsl"

layout(location = 0) flat in vec4 place;
layout(location = 1) flat in vec4 to_sprite;
layout(location = 2) flat in vec4 light;
layout(location = 3) flat in vec4 sunlight_and_layer;
layout(location = 4) flat in vec4 sunward_and_level;
layout(location = 0) out vec4 colour;

uniform sampler2D depth;
uniform sampler2DArray sprites;

const float RIM = 1.0 / 64.0;  // A sprite that reaches its tile's edge fades over this share of it.
const float ROUNDNESS = 1.3;   // A puff is shaded as a ball, but one that light passes through.
const vec2 WRAP = vec2(0.5, 0.16);  // The sunlight in its middle, and how that changes as the sun comes round.

void main() {
    vec2 offset = mat2(to_sprite) * (gl_FragCoord.xy - place.xy);
    vec4 sprite = textureLod(sprites, vec3(offset + 0.5, sunlight_and_layer.w), sunward_and_level.w);
    float behind = NEAR / max(texelFetch(depth, ivec2(gl_FragCoord.xy), 0).r, 1e-9) - place.z;
    float fade = clamp(min(behind * place.w, (0.5 - max(abs(offset.x), abs(offset.y))) / RIM), 0.0, 1.0);
    float sun = WRAP.x + WRAP.y * sunward_and_level.z + ROUNDNESS * dot(offset, sunward_and_level.xy);
    colour = sprite * (light + vec4(sunlight_and_layer.rgb * max(sun, 0.0), 0.0)) * fade;
}
