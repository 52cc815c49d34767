// A thread for each car: puts its instance where it is between the last two steps.
#include "generated/traffic.glsl"
#include "sim/placing.glsl"

buffer NearCars { uint near_cars[]; };  // A bit for each car whose headlights may be real lights.

// The point this far along a turn, which is continued straight on past both its ends.
vec2 point_on(Turn turn, float along) {
    float within = clamp(along, 0.0, turn.span);
    uint number = turn.first_piece;
    while (piece_at(number).ends < within) number++;
    Piece piece = piece_at(number);
    float t = clamp((within - piece.begins) / max(piece.ends - piece.begins, 1e-6), 0.0, 1.0), s = 1.0 - t;
    vec2 handles = (s * piece.start_heading - t * piece.end_heading) * piece.handle;
    vec2 point = piece.start + (piece.end - piece.start) * (t * t * (3.0 - 2.0 * t)) + 3.0 * s * t * handles;
    return point + (along - within) * (along < 0.0 ? piece.start_heading : piece.end_heading);
}

void main() {
    uint car = gl_GlobalInvocationID.x;
    if (car >= job.count) return;
    float before = motion_at((~job.tick & 1u) * job.count + car).odometer;
    float after = motion_at((job.tick & 1u) * job.count + car).odometer;
    Course course = course_at(car);
    Lane lane = lane_at(course.lane);
    float along = mix(before - course.origin, after - course.origin, job.since / STEP);
    vec2 point = lane.start + lane.heading * along, heading = lane.heading;
    if (along < AXLE) {
        Turn turn = turn_at(course.turn);
        vec2 rear = point_on(turn, turn.span + along - AXLE), front = point_on(turn, turn.span + along + AXLE);
        point = 0.5 * (rear + front);
        heading = normalize(front - rear + lane.heading * 1e-4);
    }
    vec3 position = vec3(point.x, 0.0, point.y);
    move(job.first_instance + car, position, heading);
    choose_detail(job.first_instance + car, position);
    if (distance(position, job.eye) < HEADLIGHTS_UNTIL + SPACING) atomicOr(near_cars[car / 32u], 1u << car % 32u);
}
