// Where a vertex of an instance is, which way it faces and what its material is.
#include "common/material.glsl"
#include "common/views.glsl"
#include "geometry/inputs.glsl"
#include "geometry/pose.glsl"
#include "geometry/skinning.glsl"

layout(constant_id = 7) const bool POSED = false;  // For the page of moving instances.
layout(constant_id = 27) const bool SKINNED = false;  // For a page that holds a skin.
layout(constant_id = 8) const bool SHEETS = false;  // For pierced walls, which are drawn without back-face culling.

invariant gl_Position;

uvec4 instance_grid = unpack_shorts(instance.grid);
bool has_skin = SKINNED && vertex_offset.w == float(JOINT_SKIN);
mat3x4 skinning = has_skin ? skinning_matrix(vertex_offset, instance.pose) : mat3x4(0.0);

const float EDGE_ON = 1e-3;  // Metres from a sheet's plane.

vec3 instance_origin() {
    return from_eye(views[view_index], unpack_tile(instance.tile), instance.position);
}

// In metres, along the instance's own axes.
void own_vertex(out vec3 position, out vec3 normal) {
    if (has_skin) {
        position = vec4(vertex_position, 1.0) * skinning * instance.size;
        position.y = max(position.y, 0.0);
        normal = normalize(skinned_normal(skinning, vertex_normal.xyz) / max(instance.size, THINNEST));
        return;
    }
    position = vertex_position * instance.size + vertex_offset.xyz;
    normal = normalize(vertex_normal.xyz / max(instance.size, THINNEST));
    if (POSED) bend(uint(vertex_offset.w), instance.pose, instance.size.y, position, normal);
}

// Relative to the eye.
vec3 placed_position() {
    vec3 position, normal;
    own_vertex(position, normal);
    return instance_origin() + rotate(instance.rotation, position);
}

vec3 placed_normal() {
    vec3 position, normal;
    own_vertex(position, normal);
    return rotate(instance.rotation, normal);
}

// The stencil needs both windings drawn, so a sheet that faces away is put out of sight here.
vec4 to_clip(vec3 position) {
    if (SHEETS && dot(placed_normal(), instance_origin()) > -EDGE_ON) return vec4(2.0, 2.0, 0.0, 1.0);
    return views[view_index].clip_from_eye * vec4(position, 1.0);
}

uint placed_material() {
    uint pattern = pattern_of(vertex_material);
    uint own = vertex_material | (POSED && is_in_tunnel(instance.material.x) ? IN_TUNNEL : 0u);
    if (pattern > PATTERN_SECONDARY) return own;
    return (pattern == PATTERN_PRIMARY ? instance.material.x : instance.material.y) | own & MATERIAL_FLAGS;
}

// Slots stay below 2^24, so a float holds one exactly and it can share a vector with a colour or a normal.
float placed_slot() {
    return float(int(first_slot + instance_index));
}
