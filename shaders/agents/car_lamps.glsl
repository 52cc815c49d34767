// For draws that find their own cars among the moving instances.
#include "common/views.glsl"
#include "generated/instances.glsl"
#include "generated/sim.glsl"
#include "generated/squads.glsl"

const float LAMP_HEIGHT = 0.7;

// The car that this thread of the placing kernel placed. A squad that is not full repeats its last car.
Instance car_at(uint thread, out bool exists) {
    Squad squad = squad_at(thread / GROUP_SIZE);
    Instance car = instance_at(squad.first_instance + min(thread % GROUP_SIZE, squad.count - 1u));
    exists = thread % GROUP_SIZE < squad.count && car.anchor.y != OUT_OF_SIGHT;
    return car;
}

// The point between the lamps at its front (1) or its back (-1), relative to the eye.
vec3 lamps_at(Instance car, float end) {
    vec3 origin = from_eye(views[0], unpack_tile(car.tile), car.position);
    return origin + rotate(car.rotation, vec3(0.5 * end * car.size.x, LAMP_HEIGHT, 0.0));
}
