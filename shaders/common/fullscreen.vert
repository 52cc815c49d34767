#include "common/triangle.glsl"

void main() {
    cover_target(0.0);
}
