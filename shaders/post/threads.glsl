// Threads take a grid's cells in the order of memory, which lets a CPU's caches fetch ahead.
#include "generated/post.glsl"

layout(local_size_x = POST_GROUP) in;

// Spare threads get cells below the last row.
ivec2 own_cell(int columns) {
    int number = int(gl_GlobalInvocationID.x), row = number / columns;
    return ivec2(number - row * columns, row);
}
