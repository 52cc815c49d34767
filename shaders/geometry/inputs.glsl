// A vertex's fields as `vertex_*`, its instance as `listed_index`, and that one's place among the survivors.
// In a merged draw the shader finds them itself, from the number of its vertex (programmable vertex pulling).
#include "generated/traits.glsl"

layout(push_constant) uniform Push { uint view_index; uint first_slot; };

#if COUNTED_DRAWS
#include "generated/inputs.glsl"
#define listed_place gl_InstanceIndex
#else
#include "generated/draw_lists.glsl"

readonly buffer MergedDraws { MergedDraw merged[]; };
readonly buffer Starts { uint starts[]; };
readonly buffer Commands { DrawCommand commands[]; };
readonly buffer Survivors { uint survivors[]; };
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
uint listed_place = command.first_instance + within_command / command.index_count;
uint listed_index = survivors[listed_place];
uint vertex_number = command.first_vertex + indices[command.first_index + within_command % command.index_count];

#include "generated/pulled_vertex.glsl"
#endif
