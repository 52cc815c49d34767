// The same as screen.vert, at the depth of one family's pixels.
#define RELAYS
#include "common/shot.glsl"
#include "common/triangle.glsl"
#include "shade/families.glsl"

layout(push_constant) uniform Push { uint family; };

void main() {
    relay();
    cover_target(family_depth(family));
}
