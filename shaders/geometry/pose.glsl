// Bends a vertex at its joint, as model/skeletons.py describes. Every joint but a rotor turns about the instance's Z.
#include "common/views.glsl"
#include "generated/joints.glsl"

const float TURN = 6.2831853, QUARTER_TURN = 0.25 * TURN;

// A limb of two bones, whose angles are from straight down.
struct Limb {
    float root, upper_length, lower_length;
    float upper, lower, tip;
};

vec2 facing(float angle) {
    return vec2(cos(angle), sin(angle));
}

vec2 rotated(vec2 point, vec2 by) {
    return vec2(by.x * point.x - by.y * point.y, by.y * point.x + by.x * point.y);
}

// `cycle` is the cosine and sine of this side's phase. The leg is farthest forward where the sine is 1.
Limb leg(vec2 cycle, float stride, float sitting) {
    float swinging = max(dot(cycle, facing(-KNEE_LEAD)), 0.0);
    float hip = stride * (HIP_LEAD + HIP_SWING * cycle.y);
    float knee = stride * (KNEE_SLACK + KNEE_SWING * swinging * swinging);
    float foot = stride * (0.5 * HIP_SWING * max(cycle.y, 0.0) - TOE_OFF * swinging * (0.6 - cycle.y));
    return Limb(HIP, HIP - KNEE, KNEE - ANKLE, hip + sitting * QUARTER_TURN, hip - knee, foot);
}

Limb arm(vec2 cycle, float stride, float sitting, float reach) {
    float swing = -stride * ARM_SWING * cycle.y;
    float shoulder = mix(swing + sitting * ARM_SEATED, ARM_REACHING, reach);
    float elbow = ELBOW_REST + stride * ELBOW_WALKING + 0.5 * swing + sitting * ELBOW_SEATED;
    return Limb(SHOULDER, SHOULDER - ELBOW, 0.0, shoulder, shoulder + mix(elbow, ELBOW_REACHING, reach), 0.0);
}

// In the metres of a figure of standard height.
void bend_figure(uint joint, vec4 pose, inout vec3 position, inout vec3 normal) {
    vec2 cycle = facing(pose.x * TURN) * (position.z < 0.0 ? -1.0 : 1.0);
    bool is_arm = joint >= JOINT_UPPER_ARM, is_tip = joint == JOINT_FOOT;
    bool is_lower = is_tip || joint == JOINT_SHIN || joint == JOINT_FOREARM;
    Limb limb = is_arm ? arm(cycle, pose.y, pose.z, pose.w) : leg(cycle, pose.y, pose.z);
    vec2 upper = facing(limb.upper), lower = facing(limb.lower);
    vec2 bones = vec2(is_lower ? limb.upper_length : 0.0, is_tip ? limb.lower_length : 0.0);
    vec2 pivot = vec2(0.0, limb.root) + rotated(vec2(0.0, -bones.x), upper) + rotated(vec2(0.0, -bones.y), lower);
    vec2 own = is_tip ? facing(limb.tip) : is_lower ? lower : joint == JOINT_TRUNK ? vec2(1.0, -LEAN * pose.y) : upper;

    float sunk = BOB * pose.y * cycle.y * cycle.y + (HIP - KNEE) * (1.0 - cos(pose.z * QUARTER_TURN));
    position.xy = pivot + rotated(position.xy - vec2(0.0, limb.root - bones.x - bones.y), own);
    position.y = max(position.y - sunk, 0.0);
    normal.xy = rotated(normal.xy, own);
}

// In metres from the middle of the instance's underside.
void bend(uint joint, uvec2 packed_pose, float height, inout vec3 position, inout vec3 normal) {
    vec4 pose = vec4(unpack_shorts(packed_pose)) / float(POSE_FULL);
    if (joint == JOINT_ROTOR) {
        position.xz = rotated(position.xz, facing(pose.x * TURN));
        normal.xz = rotated(normal.xz, facing(pose.x * TURN));
    } else if (joint != JOINT_RIGID) {
        position *= FIGURE_HEIGHT / height;
        bend_figure(joint, pose, position, normal);
        position *= height / FIGURE_HEIGHT;
    }
}
