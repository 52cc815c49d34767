// A thread for each car: puts its instance where it is between the last two steps.
#include "generated/traffic.glsl"
#include "agents/placing_cars.glsl"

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
    Agent agent = own_agent();
    if (!agent.exists) return;
    uint car = agent.record;
    float before = motion_at((~job.tick & 1u) * job.count + car).odometer;
    float after = motion_at((job.tick & 1u) * job.count + car).odometer;
    Course course = course_at(car);
    Lane lane = lane_at(course.lane);
    float along = mix(before - course.origin, after - course.origin, job.since / STEP);
    vec2 point = lane.start + lane.heading * along, heading = lane.heading;
    float height = lane.heights.x + lane.grade * max(along, 0.0);
    if (along < AXLE) {
        Turn turn = turn_at(course.turn);
        vec2 rear = point_on(turn, turn.span + along - AXLE);
        vec2 front = point_on(turn, turn.span + along + AXLE);
        point = 0.5 * (rear + front);
        heading = normalize(front - rear + lane.heading * 1e-4);
        // A car belongs to its lane from before the turn into it, when it is still on the lane before.
        Lane source = lane_at(turn.source);
        height = mix(height, source.heights.y, clamp(-along / turn.span, 0.0, 1.0));
        height += source.grade * min(along + turn.span, 0.0);
    }
    place_car(agent, point, height, heading);
}
