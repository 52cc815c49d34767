#define RELAYS
#include "common/triangle.glsl"
#include "planet/shade/body.glsl"

void main() {
    relay();
    cover_target(0.0);
}
