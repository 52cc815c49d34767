// A workgroup for each run of objects on one floor, and a thread for each object: makes its instance.
#include "common/texels.glsl"
#include "common/views.glsl"
#include "generated/expansion.glsl"

layout(local_size_x = REGION_SIZE) in;

readonly buffer Runs { Expansion runs[]; };
writeonly buffer Expanded { Instance instances[]; };
TEXELS(Objects);   // Two texels each, laid out as OBJECT in world/furnishing/objects.py.
TEXELS(Lookup);    // For each value of a byte: a turn's x and z, a kind's mesh, a colour's packed material.

const float MILLIMETRE = 0.001;

uvec4 look_up(uint word, int byte) {
    return texel_of(Lookup, word >> 8 * byte & 255u);
}

void main() {
    Expansion run = runs[gl_WorkGroupID.x];
    uint lane = gl_LocalInvocationID.x;
    if (lane >= run.count) return;
    int at = 2 * int(run.first_object + lane);
    uvec4 place = texel_of(Objects, at), form = texel_of(Objects, at + 1);

    Instance made;
    vec4 frame = yaw_towards(run.axis);
    made.position = made.anchor = run.origin + rotate(frame, uintBitsToFloat(place.xyz));
    made.tile = run.tile;
    made.size = vec3(uvec3(form.x, form.x >> 16, form.y) & 0xFFFFu) * MILLIMETRE;
    made.mesh = look_up(form.z, 0).z;
    made.seed = place.w;
    vec2 own_axis = uintBitsToFloat(look_up(form.z, 1).xy);
    made.rotation = yaw_towards(rotate(frame, vec3(own_axis.x, 0.0, own_axis.y)).xz);
    made.material = uvec2(look_up(form.z, 2).w, look_up(form.z, 3).w);
    made.grid = made.pose = uvec2(0u);
    made.building_index = run.building_index;
    made.hidden = 0u;
    instances[run.first_instance + lane] = made;
}
