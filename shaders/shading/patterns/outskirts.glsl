// The land past a town's edge where it is not fields: more town, painted on the ground, or rough grass.
#include "generated/outskirts.glsl"
#include "shading/lighting.glsl"
#include "shading/patterns/grain.glsl"
#include "shading/patterns/hillside.glsl"

layout(constant_id = 23) const uint OUTSKIRTS = OUTSKIRTS_FIELDS;

uniform PaintedTownBlock { PaintedTown painted; };

const vec3 STREET_GREY = vec3(0.11);
const vec3 COURT = vec3(0.2, 0.19, 0.175);
// In metres. Each quarter has a grid of blocks of its own, and each block a ring of houses round a court.
const float QUARTER = 780.0, QUARTER_WARP = 700.0, GREEN_BELT = 2300.0;
const vec2 TOWN_BLOCK = vec2(135.0, 81.0), GRID_SCALES = vec2(0.8, 1.15);
const float LOT = 27.0, STREET_WIDTH = 15.0, HOUSE_DEPTH = 19.0;
const vec2 THINS_OUT = vec2(2000.0, 25000.0);  // From the map's edge.
const vec2 CLIMBS = vec2(160.0, 420.0);        // Above the level of the world.
const vec2 APPEARS = vec2(200.0, 480.0);       // From the eye. Any nearer, it would be seen to be flat.
const float LEVEL_ENOUGH = 0.93, TOO_STEEP = 0.86;  // A normal's y.
const float PARKS = 0.07, QUARTER_VARIETY = 0.3, FULL_LOTS = 0.95, ALIGNED_QUARTERS = 0.5, SKY_IN_STREETS = 0.75;
const vec2 CONTRAST = vec2(0.35, 0.8);  // Between houses' colours: far off, and where blocks can be made out.
const vec3 STREET_GLOW = vec3(0.05, 0.028, 0.011), WINDOW_GLIMMER = vec3(0.36, 0.21, 0.08);

// The share of a pixel that is farther than half of `width` from the lines of the grid. All are in metres.
float within_blocks(vec2 at, float width, vec2 blur) {
    vec2 lines = at / TOWN_BLOCK, widths = width / TOWN_BLOCK, spread = blur / TOWN_BLOCK;
    return (1.0 - stripes(lines.x, widths.x, spread.x)) * (1.0 - stripes(lines.y, widths.y, spread.y));
}

// The share of a pixel that houses cover, where `built` of the lots have one, and the nearest lot's hash.
float houses(vec2 at, vec2 blur, float built, out uint lot) {
    lot = hash_cell(ivec2(floor(at / LOT)), 11u);
    float taken = mix(built, float(random(lot, 3) < built), resolved(max(blur.x, blur.y) / LOT));
    return taken * (within_blocks(at, STREET_WIDTH, blur) - within_blocks(at, STREET_WIDTH + 2.0 * HOUSE_DEPTH, blur));
}

// How far across the ground a direction leads as it rises to the eaves, but no farther than over one house.
vec2 to_eaves(vec3 direction) {
    return direction.xz * (painted.eaves / max(direction.y, length(direction.xz) * painted.eaves / HOUSE_DEPTH));
}

// One of four colours, by a number from 0 to 1. With no `contrast` it is their mean.
vec3 one_of(uvec4 colours, float chance, float contrast) {
    vec3 a = colour_of(colours.x), b = colour_of(colours.y), c = colour_of(colours.z), d = colour_of(colours.w);
    vec3 chosen = chance < 0.5 ? (chance < 0.25 ? a : b) : (chance < 0.75 ? c : d);
    return mix(0.25 * (a + b + c + d), chosen, contrast);
}

// `open` is the finish of the land with nothing on it. Roofs are shifted as they would be at their height, which
// uncovers walls, and they cast shadows.
Finish paint_town(inout Surface s, Finish open, float warp) {
    uint quarter = hash_cell(ivec2(floor((s.world.xz + QUARTER_WARP * warp * vec2(1.0, 0.6)) / QUARTER)), 9u);
    vec2 axis = normalize(vec2(random(quarter, 0), random(quarter, 1)) - 0.499);
    if (random(quarter + 1u, 0) < ALIGNED_QUARTERS) axis = painted.axis;
    mat2 to_grid = mat2(axis.x, -axis.y, axis.y, axis.x) * mix(GRID_SCALES.x, GRID_SCALES.y, random(quarter, 2));
    vec2 at = to_grid * s.world.xz, blur = abs(to_grid * s.across.xz) + abs(to_grid * s.down.xz) + FINEST_BLUR;
    float widest = max(blur.x, blur.y), blocks = resolved(widest / TOWN_BLOCK.y);
    uint block = hash_cell(ivec2(floor(at / TOWN_BLOCK)), quarter), lot, other;

    vec2 from_middle = s.world.xz - painted.middle, beside = vec2(-painted.axis.y, painted.axis.x);
    vec2 past = abs(vec2(dot(from_middle, painted.axis), dot(from_middle, beside))) - painted.half_size;
    float outside = max(past.x, past.y);
    float patchy = 1.2 * mottle(s.world.xz, GREEN_BELT, 0.0, 6u) - QUARTER_VARIETY * random(quarter, 3);
    float density = 1.0 + patchy * saturate(outside / GREEN_BELT) - smoothstep(THINS_OUT.x, THINS_OUT.y, outside)
                  - smoothstep(CLIMBS.x, CLIMBS.y, s.world.y);
    float share = saturate(2.0 * density - 0.4) * (1.0 - PARKS) * smoothstep(TOO_STEEP, LEVEL_ENOUGH, s.normal.y);
    float town = mix(share, float(random(block, 3) < share), blocks) * smoothstep(APPEARS.x, APPEARS.y, s.distance)
               * saturate(outside / LOT);
    float built = FULL_LOTS * saturate(density + blocks * (random(block, 2) - 0.5));

    float roof = houses(at + to_grid * to_eaves(-s.view), blur, built, lot);
    float wall = houses(at, blur, built, other) * (1.0 - roof) * length(s.view.xz);
    float shadow = houses(at + to_grid * to_eaves(daylight.key), blur, built, other) * (1.0 - roof);
    float street = 1.0 - within_blocks(at, STREET_WIDTH, blur), lots = resolved(widest / LOT);
    vec3 chance = mix(grain(s), vec3(random(lot, 0), random(lot, 1), random(lot, 2)), lots);
    // Where single houses cannot be made out, a low view sees more walls and roofs than streets.
    roof = mix(scattered(roof, chance.x), roof, lots);
    wall = mix(scattered(0.5 * built * (1.0 + s.view.y), chance.z), wall, lots);
    float contrast = mix(CONTRAST.x, CONTRAST.y, blocks), shuffled = fract(4.0 * chance.y);

    vec3 ground = mix(mix(open.albedo, COURT, built * built), STREET_GREY, street);
    vec3 roofing = one_of(painted.roofs, shuffled, contrast) * (0.6 + 0.7 * chance.x);
    vec3 walling = one_of(painted.walls, fract(4.0 * chance.z), contrast) * (0.5 + 0.6 * chance.z);
    vec3 albedo = mix(mix(ground, walling, wall), roofing, roof);
    s.sun *= 1.0 - town * shadow;
    s.sky *= mix(1.0, SKY_IN_STREETS, town * (1.0 - roof));
    Finish finish = matte(s, mix(open.albedo, albedo, town));
    finish.normal = normalize(mix(s.normal, -s.view * vec3(1.0, 0.0, 1.0), 0.7 * town * wall));
    float sparkle = pow(chance.y, 6.0), lamplight = street * (1.0 - roof) * 3.0 * chance.x * chance.x;
    finish.emission = lamps_on * town * (STREET_GLOW * lamplight + WINDOW_GLIMMER * wall * sparkle);
    return finish;
}

Finish outskirts_finish(inout Surface s) {
    float warp = mottle(s.world.xz, QUARTER, 0.0, 3u);
    Finish open = wild_finish(s, warp);
    if (OUTSKIRTS != OUTSKIRTS_TOWN) return open;
    return paint_town(s, open, warp);
}
