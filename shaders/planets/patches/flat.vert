// Flat shading of a planet: a colour for each vertex, by height and latitude.
#include "generated/recipes.glsl"
#include "planets/biomes.glsl"
#include "planets/patches/placement.glsl"

uniform Reliefs { Relief reliefs[MOST_PLANETS]; };
uniform Palettes { Palette palettes[MOST_PLANETS]; };

layout(location = 0) out vec4 position_and_height;
layout(location = 1) flat out vec4 colour_and_slot;

void main() {
    Placed placed = place();
    float height = placed.height / (globe_at(placed.planet).radius * reliefs[placed.planet].height);
    Ground ground = Ground(height, vec3(0.0), 0.5, vec2(0.0), vec3(0.0));
    position_and_height = vec4(placed.position, height_above_sea(placed));
    colour_and_slot = vec4(sqrt(biome_of(palettes[placed.planet], ground, placed.up).colour), placed.slot);
}
