// A thread for each car of a town's fleet: puts its instance where the fleet's motions have it.
#include "generated/fleet.glsl"
#include "agents/placing_cars.glsl"

// Moves on to the leg that a distance from the start of this one falls in.
void advance(inout Leg leg, inout float along) {
    while (along > leg.span) {
        along -= leg.span;
        leg = leg_at(leg.following);
    }
}

vec3 point_on(Leg leg, float along) {
    Piece piece = piece_at(leg.piece);
    float t = max(along, 0.0) / leg.span, s = 1.0 - t;
    vec2 swerve = 3.0 * s * t * piece.handle * (s * piece.start_heading - t * piece.end_heading);
    vec2 point = piece.start + ((piece.end - piece.start) * (t * t * (3.0 - 2.0 * t)) + swerve);
    vec3 rises = piece.heights - piece.heights.x;
    return vec3(point.x, piece.heights.x + t * (2.0 * s * rises.y + t * rises.z), point.y);
}

void main() {
    Agent agent = own_agent();
    if (!agent.exists) return;
    Follower car = follower_at(agent.record);
    float beats = floor(job.since / BEAT), since = job.since - beats * BEAT;
    uint beat = (job.cycle % car.cycles * BEATS + uint(beats) + car.ahead) % car.keys;
    Motion motion = motion_at(car.first_key + beat);
    Leg leg = leg_at(motion.leg);
    float along = motion.along + (motion.speed + 0.5 * motion.acceleration * since) * since;
    advance(leg, along);
    vec3 rear = point_on(leg, along);
    uint place = leg.place;
    along += 2.0 * AXLE;
    advance(leg, along);
    vec3 front = point_on(leg, along);
    place = min(place, leg.place);
    set_in_tunnel(agent.instance, place == IN_A_TUNNEL);
    if (place == OFF_THE_MAP) hide(agent.instance);
    else place_car(agent, 0.5 * (rear + front), front - rear);
}
