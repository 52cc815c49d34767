// The whole G-buffer of a planet: metres along the view axis. Shading finds the rest from the noise.
#include "geometry/slot.glsl"

layout(location = 0) in float above_sea;
layout(location = 1) flat in float slot;

layout(location = 0) out float distance;

void main() {
    distance = 1.0 / gl_FragCoord.w;
    write_slot(slot + float(above_sea < 0.0));
}
