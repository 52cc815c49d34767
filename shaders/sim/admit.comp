// A thread for each junction: admits the best bidder, unless a car that is already in it is in the way.
#include "common/hash.glsl"
#include "sim/stepping.glsl"

buffer CourseStore { Course courses[]; };

// Of the turns at a lane's end, the one that leads nearest to the car's goal, for its toll and its traffic.
uint choose_turn(uint car, vec2 home, Lane lane) {
    uint trip = derive(car, (job.step + scramble(car) % TRIP_STEPS) / TRIP_STEPS);
    vec2 goal = home + (vec2(random(trip, 0), random(trip, 1)) * 2.0 - 1.0) * job.roaming;
    uint best = lane.first_turn;
    float least = 1e30;
    for (uint number = lane.first_turn; number < lane.first_turn + lane.turns; number++) {
        Turn turn = turn_at(number);
        float whim = WHIM * random(derive(trip ^ job.step, number), 0);
        float cost = distance(turn.leads_to, goal) + turn.toll + whim;
        cost += CROWDING * float(queues[turn.target].load) / float(min(turn.capacity, CROWD));
        best = cost < least ? number : best;
        least = min(least, cost);
    }
    return best;
}

void admit(uint car, uint number, Turn turn) {
    Course old = courses[car];
    float advance = lane_at(turn.source).hold + turn.approach + turn.span, origin = old.origin + advance;
    uint ticket = queues[turn.target].entered++;
    courses[car] = Course(turn.target, number, origin, ticket, queues[turn.target].last,
                          queues[turn.target].last_origin, old.leader, old.leader_origin + advance,
                          queues[turn.source].clear_at, old.home, old.pace);
    queues[turn.target].last = car;
    queues[turn.target].last_origin = origin;
    queues[turn.source].left++;
    queues[turn.source].clear_at = origin + NOSE;
    motions[motion_slot(car, job.step)].wish = choose_turn(car, old.home, lane_at(turn.target));
    motions[motion_slot(car, job.step)].waited = 0u;
}

void main() {
    uint index = gl_GlobalInvocationID.x;
    if (index >= job.junctions) return;
    uint bid = junctions[index].bid, held = junctions[index].claims;
    bool was_empty = held == 0u;
    if (bid != NOBODY) {
        uint car = bid & CAR_MASK, number = motions[motion_slot(car, job.step)].wish;
        Turn turn = turn_at(number);
        if ((held & turn.conflicts) == 0u) {
            admit(car, number, turn);
            held |= turn.claim;
        }
    }
    uint busy_for = (was_empty ? 0u : junctions[index].busy_for) + uint(held != 0u);
    junctions[index] = Junction(NOBODY, 0u, held, busy_for);
}
