#include "shading/outdoor_pixels.glsl"
#include "shading/patterns/facade.glsl"

Finish finish_of(inout Surface s) {
    return facade_finish(s);
}
