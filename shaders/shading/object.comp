#include "shading/outdoor_pixels.glsl"
#include "shading/patterns/object.glsl"

Finish finish_of(inout Surface s) {
    return object_finish(s);
}
