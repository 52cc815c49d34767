// The colour of the ground, by height, slope and latitude.
#include "planets/relief.glsl"

const float LAPSE = 1.25;             // Warmth lost for each unit of height.
const float DESERT_LATITUDE = 0.38;   // As a sine.
const float SEA_FREEZES = -0.05;
const vec3 SNOW = vec3(0.78, 0.8, 0.84);
const vec2 CLIFF_SLOPES = vec2(0.7, 1.0), SNOW_SLIDES = vec2(1.1, 1.5);
const float BEACH_HEIGHT = 0.002, SHELF_DEPTH = 0.035, LOWLAND_DEPTH = 0.06;
const float TREE_LINE = 0.16;         // Warmth.
const float SNOW_EDGE = 0.02, ICE_EDGE = 0.01;  // The warmth over which each comes in.
const vec2 WARMTH = vec2(0.06, 0.012);          // By climate and by grain.
const float DRY = -0.05, DAMP = 0.45, WET = 0.8, DESERT_MOISTURE = 0.36, DESERT_NARROWNESS = 4.0;
const vec4 MOISTURE = vec4(0.36, 0.45, 0.14, 0.5);  // Away from deserts, by climate, by grain, and in valleys.
const vec2 STRATA = vec2(0.4, 0.3);             // Their mean share of the rock, and how it goes by grain.
const float SLOPE_GRAIN = 0.08, LAND_GRAIN = 0.12;

struct Biome {
    vec3 colour;
    float water;  // 1 on open sea.
    float warmth;
};

vec3 plants(Palette palette, Ground ground, float latitude) {
    float from_deserts = min(abs(abs(latitude) - DESERT_LATITUDE) * DESERT_NARROWNESS, 1.0);
    float moisture = DESERT_MOISTURE + MOISTURE.x * from_deserts + MOISTURE.y * ground.climate.x
                   + MOISTURE.z * ground.grain.x + MOISTURE.w * (0.5 - ground.ridges);
    vec3 open = mix(palette.dry, palette.damp, smoothstep(DRY, DAMP, moisture));
    return mix(open, palette.wet, smoothstep(DAMP, WET, moisture));
}

Biome biome_of(Palette palette, Ground ground, vec3 up) {
    float steepness = length(ground.slope) + SLOPE_GRAIN * ground.grain.z;
    float warmth = palette.warmth - up.y * up.y - LAPSE * max(ground.height, 0.0)
                 + WARMTH.x * ground.climate.y + WARMTH.y * ground.grain.y;
    float shore = 1.0 - smoothstep(mix(-LOWLAND_DEPTH, 0.0, palette.sea), BEACH_HEIGHT, ground.height);
    vec3 rock = mix(palette.rock, palette.strata, clamp(STRATA.x + STRATA.y * ground.grain.y, 0.0, 1.0));
    float bare = max(smoothstep(CLIFF_SLOPES.x, CLIFF_SLOPES.y, steepness), 1.0 - smoothstep(0.0, TREE_LINE, warmth));
    vec3 land = mix(mix(plants(palette, ground, up.y), palette.shore, shore), rock, bare);
    land *= 1.0 + LAND_GRAIN * ground.grain.z;
    float snow = smoothstep(0.0, SNOW_EDGE, -warmth) * (1.0 - smoothstep(SNOW_SLIDES.x, SNOW_SLIDES.y, steepness));

    float flooded = ground.height < 0.0 ? palette.sea : 0.0, ice = smoothstep(0.0, ICE_EDGE, SEA_FREEZES - warmth);
    vec3 water = mix(palette.shallows, palette.deeps, sqrt(clamp(-ground.height / SHELF_DEPTH, 0.0, 1.0)));
    return Biome(mix(mix(land, SNOW, snow), mix(water, SNOW, ice), flooded), flooded * (1.0 - ice), warmth);
}
