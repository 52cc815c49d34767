// A thread for each follower of a timetable: puts its instance where the timetable has it.
#include "generated/signals.glsl"
#include "generated/timetables.glsl"
#include "agents/placing.glsl"

const float FULL_TURN = 6.2831853;

// The last key that is not after a time.
uint leg_at(Follower follower, float time) {
    uint first = follower.first_key, count = follower.keys - 1u;
    while (count > 1u) {
        uint skipped = count / 2u;
        bool is_past = key_at(first + skipped).time <= time;
        first += is_past ? skipped : 0u;
        count = is_past ? count - skipped : skipped;
    }
    return first;
}

void main() {
    Agent agent = own_agent();
    if (!agent.exists) return;
    uint index = agent.instance;
    Follower follower = follower_at(agent.record);
    float time = float((job.cycle + follower.ahead) % follower.cycles) * SIGNAL_PERIOD + job.since;
    time += time < key_at(follower.first_key).time ? float(follower.cycles) * SIGNAL_PERIOD : 0.0;
    uint leg = leg_at(follower, time);
    Key last = key_at(max(leg, follower.first_key + 1u) - 1u), key = key_at(leg), next = key_at(leg + 1u);
    float share = clamp((time - key.time) / max(next.time - key.time, 1e-6), 0.0, 1.0);
    vec3 position = mix(key.position, next.position, share);
    vec4 pose = unpackUnorm4x8(key.pose);
    float distance;
    if (pose.w == 0.0) hide(index);
    if (pose.w == 0.0 || !can_show(agent, position, distance)) return;
    float eased = smoothstep(0.0, key.easing, time - key.time), turn = key.heading - last.heading;
    float heading = last.heading + (turn - FULL_TURN * round(turn / FULL_TURN)) * eased;
    move(index, agent.tile, position, yaw_towards(vec2(cos(heading), sin(heading))));
    pose = mix(unpackUnorm4x8(last.pose), pose, eased);
    float phase = mix(key.phase, next.phase, share);
    if (job.cadence > 0.0) phase *= job.cadence / moving[index].size.y;
    set_pose(index, vec4(fract(phase), pose.xyz));
    choose_detail(index, distance);
}
