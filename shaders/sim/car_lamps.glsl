// For draws of one triangle for each car. Culling so many would cost more than drawing them.
#include "common/shot.glsl"
#include "common/views.glsl"
#include "generated/instances.glsl"

layout(push_constant) uniform Push { uint first_instance; };

const float LAMP_HEIGHT = 0.7;

Instance car = instance_at(first_instance + uint(gl_VertexIndex) / 3u);
// Of a triangle that just holds the square from -1 to 1.
vec2 corner = vec2(gl_VertexIndex % 3 == 1, gl_VertexIndex % 3 == 2) * 4.0 - 1.0;

// Between the lamps at its front (1) or its back (-1), from the eye.
vec3 lamps_at(float end) {
    vec3 origin = from_eye(views[0], unpack_tile(car.tile), car.position);
    return origin + turn(car.axis, vec3(0.5 * end * car.size.x, LAMP_HEIGHT, 0.0));
}
