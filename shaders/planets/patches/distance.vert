#include "planets/patches/placement.glsl"

layout(location = 0) out float above_sea;
layout(location = 1) flat out float slot;

void main() {
    Placed placed = place();
    above_sea = height_above_sea(placed);
    slot = placed.slot;
}
