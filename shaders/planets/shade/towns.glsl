// The lights of the night side: a glow from orbit, which parts into single lamps lower down.
#include "planets/shade/body.glsl"
#include "planets/biomes.glsl"

const vec3 TOWN_LIGHT = vec3(7.0, 3.6, 1.1);
const float LAMP_SPACING = 100.0, LAMP_RADIUS = 0.2;  // Metres, and a share of that.
const float LAMP_BRIGHTNESS = 5.0, LAMP_SCATTER = 0.28;
// Metres to a pixel. Towns are lights alone, so they fade out on approach.
const vec2 FADING = vec2(2.0, 8.0), MERGING = vec2(60.0, 400.0);

// A ball in each cubic cell, which lights the ground where that cuts it.
float lamp_at(ivec3 point) {
    vec3 within;
    uint key = find_cell(point, int(log2(planet.radius / LAMP_SPACING)), CELL_SHIFT, 0u, within);
    vec3 offset = (within - 0.5 - random_vector(key) * (LAMP_SCATTER / INT_RANGE)) * (1.0 / LAMP_RADIUS);
    return max(1.0 - dot(offset, offset), 0.0) * LAMP_BRIGHTNESS;
}

// Mild, level lowlands are settled.
vec3 town_lights(Ground ground, Biome biome, ivec3 point, float sun_height, float footprint) {
    float crowding = 0.45 * ground.climate.y + 0.3 * ground.grain.x + 0.2 * ground.grain.y - 3.0 * ground.height;
    float settled = clamp(crowding + 0.1 - dot(ground.slope, ground.slope), 0.0, 1.0);
    float mild = smoothstep(0.05, 0.3, biome.warmth) * float(ground.height > 0.0);
    float shown = smoothstep(0.0, 0.1, -sun_height) * smoothstep(FADING.x, FADING.y, footprint);
    float lamps = mix(lamp_at(point), settled, smoothstep(MERGING.x, MERGING.y, footprint));
    return TOWN_LIGHT * (palette.towns * mild * shown * settled * settled * lamps);
}
