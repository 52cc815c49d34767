// One triangle that covers the target, and hands the FRAME_BLOCK record on to its fragments.
#define RELAYS
#include "common/frame.glsl"
#include "common/triangle.glsl"

void main() {
    relay();
    cover_target(0.0);
}
