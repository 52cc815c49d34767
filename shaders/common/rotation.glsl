// Rotations, as unit quaternions. model/rotations.py does the same on the host.

// From an instance's own axes to the world's.
vec3 rotate(vec4 rotation, vec3 own) {
    return own + 2.0 * cross(rotation.xyz, cross(rotation.xyz, own) + rotation.w * own);
}

// The columns are the half edges of an instance's box.
mat3 half_edges(vec4 q, vec3 size) {
    vec3 squares = q.xyz * q.xyz, sums = q.yzx * q.zxy + q.w * q.xyz, differences = q.yzx * q.zxy - q.w * q.xyz;
    vec3 diagonal = 0.5 - squares.yzx - squares.zxy;
    return mat3(vec3(diagonal.x, sums.z, differences.y) * size.x, vec3(differences.z, diagonal.y, sums.x) * size.y,
                vec3(sums.y, differences.x, diagonal.z) * size.z);
}

// The quaternion of the yaw that points +X along a unit (x, z).
vec4 yaw_towards(vec2 heading) {
    vec2 turn = normalize(heading.x > 0.0 ? vec2(-heading.y, 1.0 + heading.x) : vec2(1.0 - heading.x, -heading.y));
    return vec4(0.0, turn.x, 0.0, turn.y);
}

// The quaternion of the yaw and the pitch that point +X along a vector, which must not be upright.
vec4 rotation_towards(vec3 forward) {
    vec2 yaw = yaw_towards(normalize(forward.xz)).yw;
    vec2 pitch = normalize(vec2(forward.y, length(forward) + length(forward.xz)));
    return vec4(yaw.x * pitch.x, yaw.x * pitch.y, yaw.y * pitch.x, yaw.y * pitch.y);
}
