// Linear blend skinning from baked clips, as model/skins.py describes.
#include "common/views.glsl"
#include "generated/joints.glsl"
#include "generated/skins.glsl"

// Each column is a row of an affine matrix, so that it takes a point on its left.
mat3x4 bone_rows(uint index) {
    Bone bone = bone_at(index);
    return mat3x4(bone.rows[0], bone.rows[1], bone.rows[2]);
}

// The matrix from the bind pose to the unit box, for a vertex with this `offset`.
// Both loops end at the last share that is not zero, so a rigid part in one clip reads two matrices.
mat3x4 skinning_matrix(vec4 offset, uvec2 packed_pose) {
    Influence influence = influence_at(uint(offset.x) + uint(offset.y) * DIGIT);
    vec4 pose = vec4(unpack_shorts(packed_pose)) / float(POSE_FULL);
    vec3 shares = vec3(pose.y, (1.0 - pose.y) * vec2(1.0 - pose.w, pose.w));
    uvec3 frame_counts = unpack_shorts(influence.frame_counts).xyz;
    uint clip_start = influence.first_matrix;
    float progress = pose.x;
    mat3x4 sum = mat3x4(0.0);
    do {
        uint last = frame_counts.x - 1u, frame = min(uint(progress * float(last)), last);
        uint before = clip_start + frame * influence.bone_count;
        uint after = clip_start + min(frame + 1u, last) * influence.bone_count;
        float beyond = progress * float(last) - float(frame);
        uvec4 bones = unpack_shorts(influence.bones);
        vec4 weights = vec4(unpack_shorts(influence.weights)) * (shares.x / float(WEIGHT_FULL));
        do {
            if (weights.x > 0.0) {  // Without it, CPU drivers let a lane that has finished add more.
                sum += bone_rows(before + bones.x) * (weights.x * (1.0 - beyond));
                sum += bone_rows(after + bones.x) * (weights.x * beyond);
            }
            bones = bones.yzwx;
            weights = vec4(weights.yzw, 0.0);
        } while (weights.x > 0.0);
        clip_start += frame_counts.x * influence.bone_count;
        frame_counts = frame_counts.yzx;
        shares = vec3(shares.yz, 0.0);
        progress = pose.z;
    } while (shares.x + shares.y > 0.0);
    return sum;
}

// A normal through the matrix's inverse transpose, at any length.
vec3 skinned_normal(mat3x4 matrix, vec3 normal) {
    mat3 rows = mat3(matrix);
    mat3 cofactors = mat3(cross(rows[1], rows[2]), cross(rows[2], rows[0]), cross(rows[0], rows[1]));
    return normal * cofactors * (dot(cofactors[0], rows[0]) < 0.0 ? -1.0 : 1.0);
}
