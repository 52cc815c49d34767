// Leaves holes and glass out of a shadow map.
#include "materials/fragment.glsl"

void main() {
    if (painted().a < row.solid_from) discard;
}
