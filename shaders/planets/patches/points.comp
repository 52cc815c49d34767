// The points of new patches: where each lies on the sphere, and the height there.
#include "generated/recipes.glsl"
#include "planets/cube.glsl"
#include "planets/patches/pool.glsl"
#include "planets/relief.glsl"

layout(local_size_x = PATCH_GROUP_SIZE) in;

uniform Reliefs { Relief reliefs[MOST_PLANETS]; };
writeonly buffer NewPoints { vec4 points[]; };

// spread(middle + step) - spread(middle), without the subtraction.
vec2 spread_step(vec2 middle, vec2 step) {
    return step * (1.0 - SPREAD + SPREAD * (3.0 * middle * (middle + step) + step * step));
}

void main() {
    int number = int(gl_GlobalInvocationID.x);
    if (number >= SIDE * SIDE) return;
    Patch piece = patch_at(gl_WorkGroupID.y);
    Globe globe = globe_at(piece.planet);
    Relief relief = reliefs[piece.planet];
    ivec2 grid = ivec2(number % SIDE, number / SIDE);
    vec2 step = vec2(2 * grid - CELLS) / float(CELLS << piece.level);
    vec3 on_cube = face_axes(piece.face) * vec3(spread_step(piece.middle, step), 0.0);
    vec3 offset = along_sphere(piece.anchor, piece.excess, piece.residue + on_cube * piece.shrink);
    float octaves = float(piece.level) + log2(float(CELLS));
    Ground ground = ground_at(relief, to_fixed(piece.anchor) + to_fixed(offset), octaves);
    points[point_index(piece.slot, grid)] = vec4(offset, ground.height * relief.height) * globe.radius;
}
