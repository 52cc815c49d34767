// Roads, pavements, grass and water.
#include "shade/lighting.glsl"

Finish ground_finish(Surface s) {
    Finish finish = matte(s, s.colour);
    if (s.material == MATERIAL_WATER) {
        finish.polished = 1.0;
        finish.roughness = 0.15;
    }
    return finish;
}
