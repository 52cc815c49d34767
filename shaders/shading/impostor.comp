#include "shading/outdoor_pixels.glsl"
#include "shading/patterns/impostor.glsl"

Finish finish_of(inout Surface s) {
    return impostor_finish(s);
}
