// A thread for each car on a circuit: puts its instance where the circuit's paces have it.
#include "generated/rides.glsl"
#include "generated/signals.glsl"
#include "agents/placing_cars.glsl"

// The last pace that starts no later than a time.
Pace pace_for(Rider rider, float time) {
    uint first = rider.first_pace;
    for (uint count = rider.paces; count > 1u; count -= count / 2u) {
        first += pace_at(first + count / 2u).time <= time ? count / 2u : 0u;
    }
    return pace_at(first);
}

// The index of the last bend that is not past a distance.
uint bend_before(Rider rider, float along) {
    uint first = rider.first_bend;
    for (uint count = rider.bends; count > 1u; count -= count / 2u) {
        first += bend_at(first + count / 2u).along <= along ? count / 2u : 0u;
    }
    return first;
}

// The road's y at a distance along the circuit.
float height_at(Rider rider, float along, float lap) {
    along = mod(along, lap);
    uint number = bend_before(rider, along);
    Bend start = bend_at(number), end = bend_at(number + 1u);
    float rising = end.along - start.along - start.level.x - start.level.y;
    return mix(start.position.y, end.position.y, clamp((along - start.along - start.level.x) / rising, 0.0, 1.0));
}

void main() {
    Agent car = own_agent();
    if (!car.exists) return;
    Rider rider = rider_at(car.record);
    float time = float((job.cycle + rider.ahead) % rider.cycles) * SIGNAL_PERIOD + (job.since - rider.lag);
    time = mod(time, float(rider.cycles) * SIGNAL_PERIOD);
    Pace pace = pace_for(rider, time);
    float elapsed = time - pace.time;
    float along = pace.along + ((pace.speed + 0.5 * pace.acceleration * elapsed) * elapsed - rider.back);
    float lap = bend_at(rider.first_bend + rider.bends).along;
    along = mod(along, lap);

    uint number = bend_before(rider, along);
    Bend start = bend_at(number), end = bend_at(number + 1u);
    float span = end.along - start.along, t = (along - start.along) / span, s = 1.0 - t;
    vec2 chord = end.position.xz - start.position.xz;
    vec2 leaving = span * start.heading - chord, arriving = span * end.heading - chord;
    vec2 swerve = s * leaving - t * arriving;
    vec2 tangent = chord + (s - t) * swerve - s * t * (leaving + arriving);
    vec2 point = start.position.xz + t * (chord + s * swerve), base = 2.0 * AXLE * normalize(tangent);
    float rear = height_at(rider, along - AXLE, lap), front = height_at(rider, along + AXLE, lap);
    place_car(car, vec3(point.x, 0.5 * (rear + front), point.y), vec3(base.x, front - rear, base.y));
}
