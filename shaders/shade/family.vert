// One triangle over the whole picture, at the depth of one family's pixels.
#include "shade/families.glsl"

layout(push_constant) uniform Push { uint family; };

void main() {
    gl_Position = vec4(vec2(gl_VertexIndex & 1, gl_VertexIndex >> 1) * 4.0 - 1.0, family_depth(family), 1.0);
}
