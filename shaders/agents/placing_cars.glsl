// What the cars of a town and those of traffic tiles share.
#include "agents/placing.glsl"

buffer NearCars { uint near_cars[]; };  // A bit for each thread whose car's headlights may be real lights.

// `forward` is where its front points, and of any length.
void place_car(Agent car, vec3 position, vec3 forward) {
    float distance;
    if (!can_show(car, position, distance)) return;
    uint thread = gl_GlobalInvocationID.x;
    move(car.instance, car.tile, position, rotation_towards(forward));
    choose_detail(car.instance, distance);
    if (distance < HEADLIGHTS_UNTIL + SPACING) atomicOr(near_cars[thread / 32u], 1u << thread % 32u);
}
