// A thread for each car: moves it on by a step, and bids for the junction ahead when it is first in its lane.
//
// A car never moves past where its leader was a step ago, less SPACING, so cars in a lane cannot touch. It is
// admitted only when the lane beyond has room for it, so junctions always clear.
#include "sim/stepping.glsl"

const float FAR = 1e6;
const uint TOP_RANK = (NOBODY >> CAR_BITS) - 1u;

float now = float(job.step % CYCLE_STEPS) * STEP;  // In the signal cycle, at the end of this step.

Motion before(uint car) {
    return motion_at(motion_slot(car == NOBODY ? 0u : car, job.step - 1u));
}

// The speed from which a car can stop behind something `gap` ahead, if that brakes too.
float safe_speed(float gap, float its_speed) {
    gap = max(gap, 0.0);
    float lag = BRAKING * REACTION;
    return min(sqrt(lag * lag + its_speed * its_speed + 2.0 * BRAKING * gap) - lag, gap / STEP);
}

// Negative while the light is red.
float seconds_to_red(Turn turn) {
    return turn.signal < 0.0 ? FAR : RED_AT - mod(now + turn.signal, SIGNAL_PERIOD);
}

// The seconds that a distance takes, accelerating from a speed up to a limit.
float seconds_for(float distance, float speed, float limit) {
    speed = min(speed, limit);
    float reached = min(sqrt(speed * speed + 2.0 * ACCELERATION * max(distance, 0.0)), limit);
    float gaining = (reached - speed) / ACCELERATION;
    return gaining + (max(distance, 0.0) - 0.5 * (speed + reached) * gaining) / limit;
}

// Whether people are on a crossing, whose middle is this far ahead, while the car might be.
bool meets_people(uint busy, float distance, float speed, float fastest, float slowest) {
    const float REACH = NOSE + 0.5 * CROSSING_DEPTH, SLOTS_A_SECOND = float(BUSY_SLOTS) / SIGNAL_PERIOD;
    uint first = uint((now + seconds_for(distance - REACH, speed, fastest)) * SLOTS_A_SECOND);
    uint last = uint((now + seconds_for(distance + REACH, speed, slowest) + SLACK) * SLOTS_A_SECOND);
    uint slots = (2u << min(last - first, BUSY_SLOTS - 1u)) - 1u, shift = first % BUSY_SLOTS;
    return (busy & (slots << shift | slots >> (BUSY_SLOTS - shift) % BUSY_SLOTS)) != 0u;
}

// Whether the lane beyond can take a car that is this far from its start.
bool has_room(Turn turn, float distance) {
    Queue queue = queue_at(turn.target);
    Motion last = before(queue.last);
    float along = queue.last == NOBODY ? FAR : last.odometer - queue.last_origin;
    bool is_clear = along > PAST_CROSSING || last.speed > ROLLING || queue.entered == queue.left;
    return queue.entered - queue.left < turn.capacity && is_clear && along + distance >= SPACING;
}

// The longest wait wins, so nobody waits for ever; but for a while those who need not stop go first.
void bid(uint car, Turn turn, uint waited) {
    bool is_free = (junctions[turn.junction].held & turn.conflicts) == 0u;
    bool may_follow = is_free && junctions[turn.junction].busy_for - 1u < PLATOON;  // Never if it is empty.
    uint rank = may_follow ? TOP_RANK : min(waited, TOP_RANK - 1u);
    atomicMin(junctions[turn.junction].bid, (TOP_RANK - rank) << CAR_BITS | car);
}

void approach(uint car, Lane lane, float to_hold, float limit, inout Motion motion) {
    Turn turn = turn_at(motion.wish);
    float speed = motion.speed, to_turn = to_hold + turn.approach, slowest = min(turn.limit, limit);
    if (seconds_to_red(turn) < seconds_for(to_hold + NOSE, speed, slowest) + SLACK) return;
    motion.waited++;
    float fastest = max(turn.limit, limit);
    if (has_room(turn, to_turn + turn.span)
        && !meets_people(turn.busy_before, to_turn - CROSSING_MIDDLE, speed, fastest, slowest)
        && !meets_people(turn.busy_after, to_turn + turn.span + CROSSING_MIDDLE, speed, fastest, slowest)) {
        bid(car, turn, motion.waited);
    } else if (motion.waited >= PATIENCE && motion.waited % RETRY_STEPS == 0u) {
        motion.wish = lane.first_turn + (motion.wish - lane.first_turn + 1u) % lane.turns;
    }
}

// For a car that has been admitted: the curve's limit. If it has been held up and the light will beat it, it
// stops short of the crossing, or at the latest with its middle at the stop line.
float speed_through(Turn turn, float along, float speed) {
    float to_turn = -along - turn.span, to_hold = to_turn - turn.approach, to_line = to_hold + NOSE;
    if (to_hold > 0.0 && seconds_to_red(turn) < seconds_for(to_line, speed, turn.limit) + LAST_SLACK) {
        return safe_speed(to_hold - SHORT_OF_LINE, 0.0);
    }
    float curve = sqrt(turn.limit * turn.limit + 2.0 * BRAKING * max(to_turn, 0.0));
    return to_line > 0.0 && seconds_to_red(turn) <= 0.0 ? safe_speed(to_line - SHORT_OF_LINE, 0.0) : curve;
}

float speed_behind(uint other, float origin, float until, float along) {
    Motion its = before(other);
    float gap = its.odometer - origin - along - SPACING;
    return other == NOBODY || its.odometer >= until ? FAR : safe_speed(gap, its.speed);
}

void main() {
    uint car = gl_GlobalInvocationID.x;
    if (car >= job.cars) return;
    Motion motion = before(car);
    Course course = course_at(car);
    Lane lane = lane_at(course.lane);
    float along = motion.odometer - course.origin, to_hold = lane.hold - along;
    float limit = lane.limit * course.pace;

    float speed = min(motion.speed + ACCELERATION * STEP, max(limit, motion.speed - BRAKING * STEP));
    speed = min(speed, safe_speed(to_hold, 0.0));
    speed = min(speed, speed_behind(course.leader, course.leader_origin, FAR, along));
    speed = min(speed, speed_behind(course.parting, course.parting_origin, course.parting_until, along));
    float braking = motion.speed * (0.5 * motion.speed / BRAKING + REACTION);
    Queue queue = queue_at(course.lane);
    if (queue.left == course.ticket) queues[course.lane].load = queue.entered - queue.left;
    if (along < NOSE - SHORT_OF_LINE) {
        Turn turn = turn_at(course.turn);
        atomicOr(junctions[turn.junction].claims, turn.claim);
        speed = min(speed, speed_through(turn, along, motion.speed));
    } else if (to_hold < braking + LOOKAHEAD && queue.left == course.ticket) {
        approach(car, lane, to_hold, limit, motion);
    }
    float odometer = motion.odometer + speed * STEP;
    motions[motion_slot(car, job.step)] = Motion(odometer, speed, motion.wish, motion.waited);
}
