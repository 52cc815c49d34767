// Text and shapes, for premultiplied blending.
#include "overlay/target.glsl"

layout(location = 0) in vec2 atlas_uv;
layout(location = 1) in vec4 tint;
layout(location = 0) out vec4 colour;

uniform sampler2D atlas;  // White, with coverage in alpha.

void main() {
    colour = vec4(for_target(tint.rgb), 1.0) * tint.a * textureLod(atlas, atlas_uv, 0.0).a;
}
