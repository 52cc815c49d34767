#include "shading/outdoor_pixels.glsl"
#include "shading/patterns/ground.glsl"

Finish finish_of(inout Surface s) {
    return ground_finish(s);
}
