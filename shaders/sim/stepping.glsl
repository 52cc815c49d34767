// What the two kernels of a step share. A step reads the motions of the one before and writes its own.
#include "generated/signals.glsl"
#include "generated/sim.glsl"
#include "generated/traffic.glsl"

layout(local_size_x = GROUP_SIZE) in;
layout(push_constant) uniform Push { StepJob job; };

buffer MotionStore { Motion motions[]; };
buffer QueueStore { Queue queues[]; };
buffer JunctionStore { Junction junctions[]; };

const uint CAR_MASK = (1u << CAR_BITS) - 1u;

uint motion_slot(uint car, uint step) {
    return (step & 1u) * job.cars + car;
}
