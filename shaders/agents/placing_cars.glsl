// What stepped and timetabled cars share.
#include "agents/placing.glsl"

buffer NearCars { uint near_cars[]; };  // A bit for each thread whose car's headlights may be real lights.

void place_car(Agent car, vec2 point, float height, vec2 heading) {
    vec3 position = vec3(point.x, height, point.y);
    float distance;
    if (!can_show(car, position, distance)) return;
    uint thread = gl_GlobalInvocationID.x;
    move(car.instance, car.tile, position, heading);
    choose_detail(car.instance, distance);
    if (distance < HEADLIGHTS_UNTIL + SPACING) atomicOr(near_cars[thread / 32u], 1u << thread % 32u);
}
