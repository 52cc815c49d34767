// Some rows of a planet's mesh: every attribute of each vertex, and the two triangles beside it.
// Rows are numbered through all six faces.
#include "generated/planet_mesh.glsl"
#include "generated/recipes.glsl"
#include "planets/biomes.glsl"
#include "planets/cube.glsl"

layout(local_size_x = ROW_GROUP_SIZE) in;
layout(constant_id = 0) const bool PAINTED = false;

uniform Recipe { Relief relief; Palette palette; };
layout(push_constant) uniform Push { uint first_row; uint resolution; uint octaves; };

writeonly buffer Vertices { vec3 vertices[]; };
writeonly buffer Normals { vec3 normals[]; };
writeonly buffer Tangents { vec3 tangents[]; };
writeonly buffer Uvs { vec2 uvs[]; };
writeonly buffer Faces { uvec3 faces[]; };
writeonly buffer Colours { vec3 colours[]; };

// A vertex on two or three faces has the same whole numbers here from each, and so the same bits from here on.
vec3 direction_of(mat3 axes, uvec2 grid) {
    int last = int(resolution) - 1;
    ivec2 steps = ivec2(grid) * 2 - last;
    ivec3 whole = ivec3(axes[0]) * steps.x + ivec3(axes[1]) * steps.y + ivec3(axes[2]) * last;
    return normalize(spread(vec3(whole) / float(last)));
}

void write_triangles(uint row, uvec2 grid) {
    uint cells = resolution - 1u, corner = row * resolution + grid.x;
    if (grid.x == cells || grid.y == cells) return;
    uint rows_before = row - row / resolution - (first_row - first_row / resolution);
    uint first = 2u * (rows_before * cells + grid.x);
    faces[first] = corner + uvec3(0u, 1u, resolution + 1u);
    faces[first + 1u] = corner + uvec3(0u, resolution + 1u, resolution);
}

void main() {
    uint row = first_row + gl_GlobalInvocationID.y, face = row / resolution;
    uvec2 grid = uvec2(gl_GlobalInvocationID.x, row - face * resolution);
    if (grid.x >= resolution) return;
    uint at = gl_GlobalInvocationID.y * resolution + grid.x;
    mat3 axes = face_axes(face);
    vec3 up = direction_of(axes, grid);
    Ground ground = ground_at(relief, to_fixed(up), float(octaves));
    if (PAINTED) {
        colours[at] = biome_of(palette, ground, up).colour;
        if (ground.height < 0.0 && palette.sea > 0.0) ground = Ground(0.0, vec3(0.0), 0.0, vec2(0.0), vec3(0.0));
    }
    float radius = 1.0 + ground.height * relief.height;
    vec3 along = axes[0] - up * dot(axes[0], up);
    vertices[at] = up * radius;
    normals[at] = normal_of(relief, ground, up);
    tangents[at] = normalize(along * radius + up * dot(ground.slope, along));
    vec2 tile = vec2(face % ATLAS_COLUMNS, face / ATLAS_COLUMNS);
    uvs[at] = (tile + vec2(grid) / float(resolution - 1u)) / vec2(ATLAS_COLUMNS, FACE_COUNT / ATLAS_COLUMNS);
    write_triangles(row, grid);
}
