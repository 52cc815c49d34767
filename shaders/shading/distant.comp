#include "shading/outdoor_pixels.glsl"
#include "shading/patterns/ground.glsl"
#include "shading/patterns/object.glsl"

// Ground is matte, as are the objects that have no finish of their own, so only its colour differs.
Finish finish_of(inout Surface s) {
    Finish finish = object_finish(s);
    finish.albedo = mix(finish.albedo, ground_finish(s).albedo, bvec3(is_ground(s.pattern)));
    return finish;
}
