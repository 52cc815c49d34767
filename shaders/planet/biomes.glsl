// The colour of the ground, by height, slope and latitude.
#include "planet/relief.glsl"

const float LAPSE = 1.25;             // Warmth lost for each unit of height.
const float DESERT_LATITUDE = 0.38;   // As a sine.
const float SEA_FREEZES = -0.05;
const vec3 SNOW = vec3(0.78, 0.8, 0.84);
const vec2 CLIFF_SLOPES = vec2(0.7, 1.0), SNOW_SLIDES = vec2(1.1, 1.5);
const float BEACH_HEIGHT = 0.002, SHELF_DEPTH = 0.035, LOWLAND_DEPTH = 0.06;
const float TREE_LINE = 0.16;         // Warmth.

struct Biome {
    vec3 colour;
    float water;  // 1 on open sea.
    float warmth;
};

vec3 plants(Palette palette, Ground ground, float latitude) {
    float from_deserts = min(abs(abs(latitude) - DESERT_LATITUDE) * 4.0, 1.0);
    float moisture = 0.36 + 0.36 * from_deserts + 0.45 * ground.climate.x + 0.14 * ground.grain.x
                   + 0.5 * (0.5 - ground.ridges);
    vec3 open = mix(palette.dry, palette.damp, smoothstep(-0.05, 0.45, moisture));
    return mix(open, palette.wet, smoothstep(0.45, 0.8, moisture));
}

Biome biome_of(Palette palette, Ground ground, vec3 up) {
    float steepness = length(ground.slope) + 0.08 * ground.grain.z;
    float warmth = palette.warmth - up.y * up.y - LAPSE * max(ground.height, 0.0)
                 + 0.06 * ground.climate.y + 0.012 * ground.grain.y;
    float shore = 1.0 - smoothstep(mix(-LOWLAND_DEPTH, 0.0, palette.sea), BEACH_HEIGHT, ground.height);
    vec3 rock = mix(palette.rock, palette.strata, clamp(0.4 + 0.3 * ground.grain.y, 0.0, 1.0));
    float bare = max(smoothstep(CLIFF_SLOPES.x, CLIFF_SLOPES.y, steepness), 1.0 - smoothstep(0.0, TREE_LINE, warmth));
    vec3 land = mix(mix(plants(palette, ground, up.y), palette.shore, shore), rock, bare);
    land *= 1.0 + 0.12 * ground.grain.z;
    float snow = smoothstep(0.0, 0.02, -warmth) * (1.0 - smoothstep(SNOW_SLIDES.x, SNOW_SLIDES.y, steepness));

    float flooded = ground.height < 0.0 ? palette.sea : 0.0, ice = smoothstep(0.0, 0.01, SEA_FREEZES - warmth);
    vec3 water = mix(palette.shallows, palette.deeps, sqrt(clamp(-ground.height / SHELF_DEPTH, 0.0, 1.0)));
    return Biome(mix(mix(land, SNOW, snow), mix(water, SNOW, ice), flooded), flooded * (1.0 - ice), warmth);
}
