// A vertex's fields as `vertex_*`, its `instance`, and that one's place in the page as `instance_index`.
// In a merged draw the shader finds them itself, from the number of its vertex (programmable vertex pulling).
#include "common/texels.glsl"
#include "generated/traits.glsl"

layout(push_constant) uniform Push { uint view_index; uint first_slot; };

#if COUNTED_DRAWS
#include "generated/inputs.glsl"
uint instance_index = gl_InstanceIndex;
#else
#include "generated/draw_lists.glsl"
#include "generated/instances.glsl"

readonly buffer MergedDraws { MergedDraw merged[]; };
readonly buffer Starts { uint starts[]; };
readonly buffer Commands { DrawCommand commands[]; };
readonly buffer Indices { uint indices[]; };

// The last command that starts at or before this vertex, by binary search.
uint own_command() {
    uint low = merged[view_index].first_command;
    for (uint count = merged[view_index].commands; count > 1u; count -= count / 2u) {
        if (starts[low + count / 2u] <= uint(gl_VertexIndex)) low += count / 2u;
    }
    return low;
}

uint command_number = own_command();
DrawCommand command = commands[command_number];
uint within_command = uint(gl_VertexIndex) - starts[command_number];
uint instance_index = command.first_instance + within_command / command.index_count;
Instance instance = instance_at(instance_index);
uint vertex_number = command.first_vertex + indices[command.first_index + within_command % command.index_count];

#include "generated/pulled_vertex.glsl"
#endif
