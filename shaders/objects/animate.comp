// A workgroup for each run of objects that play one animation: gives them all its pose at the frame's time.
#include "agents/moving.glsl"
#include "generated/objects.glsl"

layout(local_size_x = REGION_SIZE) in;

void main() {
    AnimatedRun run = animated_run_at(gl_WorkGroupID.x);
    for (uint at = gl_LocalInvocationID.x; at < run.count; at += REGION_SIZE) {
        moving[run.first_instance + at].pose = run.pose;
    }
}
