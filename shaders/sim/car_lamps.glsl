// For draws that find their own cars among the moving instances.
#include "common/views.glsl"
#include "generated/instances.glsl"

layout(push_constant) uniform Push { uint first_instance; };

const float LAMP_HEIGHT = 0.7;

// Between the lamps at its front (1) or its back (-1), from the eye.
vec3 lamps_at(Instance car, float end) {
    vec3 origin = from_eye(views[0], unpack_tile(car.tile), car.position);
    return origin + turn(car.axis, vec3(0.5 * end * car.size.x, LAMP_HEIGHT, 0.0));
}
