// Buildings too small to draw, painted on the ground: a grain of roofs, and of walls as the view flattens.
#include "shading/lighting.glsl"
#include "shading/patterns/boroughs.glsl"
#include "shading/patterns/grain.glsl"

const float WALL_REACH = 70.0;       // Metres of built ground in which a level ray meets a wall, on average.
const float STREETS = 0.17;          // Their share of a borough, whose blocks have no geometry between them.
const vec3 GARDENS = vec3(0.09, 0.14, 0.045), YARDS = vec3(0.23, 0.21, 0.19), TARMAC = vec3(0.09);
const vec3 DARK_ROOF = vec3(0.075, 0.075, 0.085), RED_ROOF = vec3(0.24, 0.13, 0.09), PALE_ROOF = vec3(0.22, 0.21, 0.2);
const vec3 DARK_WALL = vec3(0.15, 0.1, 0.08), PALE_WALL = vec3(0.54, 0.5, 0.41);
const float SHADED_STREETS = 0.012;  // The share of the sun that open ground loses, for each metre of roofs.
const vec3 WARM_LIGHT = vec3(1.0, 0.56, 0.25), COOL_LIGHT = vec3(0.9, 0.82, 0.7);
const float WINDOW_LIGHT = 0.005, LEAST_LIGHT = 0.09;  // For each metre of roofs, and where there are any.
const vec2 SHADED_MATERIAL = vec2(0.35, 0.85);  // The range of brightness that slopes, shadows and windows leave.

// The mean colour of the scene's material for a pattern, if it has one, over the share that its alpha gives.
vec3 restyled(uint pattern, vec3 usual, float brightness) {
#ifdef MEAN_COLOURS
    Material row = material_at(pattern);
    return mix(usual, colour_of(row.mean_colour) * brightness, row.alpha * float(row.replaces >= REPLACES_COLOUR));
#else
    return usual;
#endif
}

Finish impostor_finish(Surface s) {
    bool is_block = s.pattern == PATTERN_IMPOSTOR;
    vec2 blur = abs(s.across.xz) + abs(s.down.xz) + FINEST_BLUR;
    vec4 look = is_block ? vec4(srgb_of(s.material) * vec3(1.0, 255.0, 1.0), 0.0)
                         : borough_look(s.world.xz, blur, s.material & ~(~0u << PATTERN_SHIFT));
    float paved = is_block ? 0.0 : max(look.w, STREETS * float(look.x > 0.0)), bulk = look.x * look.y;
    vec3 chance = grain(s);

    vec3 roof = mix(DARK_ROOF, mix(PALE_ROOF, RED_ROOF, look.z * look.z), chance.y);
    float pitched = smoothstep(0.0, 0.6, look.z), shade = mix(SHADED_MATERIAL.x, SHADED_MATERIAL.y, chance.y);
    roof = mix(restyled(PATTERN_FLAT_ROOF, roof, shade), restyled(PATTERN_ROOF_TILES, roof, shade), pitched);
    vec3 wall = restyled(PATTERN_IMPOSTOR, mix(DARK_WALL, PALE_WALL, chance.y), shade);
    vec3 open = mix(restyled(PATTERN_PAVING, YARDS, 1.0), restyled(PATTERN_GRASS, GARDENS, 1.0), look.z)
              * (1.0 - SHADED_STREETS * bulk);
    vec3 level = mix(mix(open, roof, scattered(look.x, chance.x)), restyled(PATTERN_STREET, TARMAC, 1.0), paved);
    float run = bulk * length(s.view.xz) / max(-s.view.y, 1e-3);
    float walls = scattered(look.x > 0.0 ? 0.5 * run / (run + WALL_REACH * look.x) : 0.0, chance.z);

    Finish finish = matte(s, mix(level, wall, walls));
    finish.normal = normalize(mix(s.normal, -s.view * vec3(1.0, 0.0, 1.0), walls));
    float sparkle = 4.0 * chance.z * chance.z * chance.z;
    finish.emission = lamps_on * (mix(WARM_LIGHT, COOL_LIGHT, chance.x * chance.x) * sparkle * look.x
                                        * (LEAST_LIGHT + WINDOW_LIGHT * look.y) + FAR_ROAD_LIGHT * TARMAC * paved);
    return finish;
}
