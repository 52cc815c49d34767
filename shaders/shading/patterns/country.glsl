// Fields and water.
#include "shading/lighting.glsl"
#include "shading/patterns/hillside.glsl"

const vec2 FIELD = vec2(270.0, 170.0), FIELD_AXIS = vec2(0.921, 0.39);
const float FIELD_WARP = 420.0, HEDGEROW = 3.5, FURROW_PITCH = 9.0;
const vec3 HEDGE = vec3(0.025, 0.048, 0.018), PASTURE = vec3(0.075, 0.125, 0.04), YOUNG_CROP = vec3(0.16, 0.2, 0.065);
const vec3 WHEAT = vec3(0.33, 0.26, 0.11), SOIL = vec3(0.17, 0.125, 0.08);
const vec3 WOODS = vec3(0.035, 0.07, 0.03);
const float WOOD_LINE = 50.0;  // Metres up a hill, on average, where fields give way to woods.
const float HIGHEST_FIELDS = 400.0;  // On hills they go by the slope, and thin out above this.
const vec2 CURRENT = vec2(0.5, 0.15);  // Metres a second.
const float FIELD_WARP_SIZE = 1100.0, GUST_SIZE = 26.0, WAVE_SIZE = 3.2, RIPPLE_SIZE = 0.8, TUFT_SIZE = 0.125;
const float GREEN_BELOW = 0.68, WHEAT_BELOW = 0.9, PLOUGHED_ABOVE = 0.4;  // Of a field's random number.
const float FIELD_STAGGER = 0.37, WEEDS = 0.6, FURROW_DEPTH = 0.25, FURROW_WIDTH = 0.2, HEDGE_COVER = 0.8;
const vec2 CROP_MOTTLE = vec2(0.3, 0.5);  // Coarse and fine.
const float WOODS_MOTTLE = 1.2, WOOD_LINE_WANDER = 2.0;
const float WATER_ROUGHNESS = 0.18, GUST_ROUGHNESS = 0.12, GUST_TONE = 0.22;
const vec2 WAVE_TILT = vec2(0.05, 0.12), RIPPLE_TILT = vec2(0.14, 0.08);  // Along x and z.

// Each field's colour gives way to the mean towards its edges, over a pixel, so that they need no second look-up.
vec3 patchwork(Surface s, vec3 mean, float warp) {
    mat2 to_fields = mat2(FIELD_AXIS.x, -FIELD_AXIS.y, FIELD_AXIS.y, FIELD_AXIS.x);
    vec2 at = (to_fields * s.world.xz + warp * FIELD_WARP * vec2(0.4, 1.0)) / FIELD;
    vec2 blur = (abs(to_fields * s.across.xz) + abs(to_fields * s.down.xz)) / FIELD + FINEST_BLUR / FIELD;
    at.x += FIELD_STAGGER * floor(at.y);
    uint field = hash_cell(ivec2(floor(at)), 7u);
    float kind = random(field, 3), shade = random(field, 2);
    vec3 crop = kind < GREEN_BELOW ? mix(PASTURE, YOUNG_CROP, shade)
              : mix(kind < WHEAT_BELOW ? WHEAT : SOIL, YOUNG_CROP, WEEDS * shade);
    const float FURROWS = FIELD.x / FURROW_PITCH;
    crop *= 1.0 - s.closeness * (kind > PLOUGHED_ABOVE ? FURROW_DEPTH : 0.0)
         * (stripes(at.x * FURROWS, FURROW_WIDTH, blur.x * FURROWS) - FURROW_WIDTH);
    vec2 from_edge = 0.5 - abs(fract(at) - 0.5), inside = min(2.0 * from_edge / blur, 1.0);
    float hedge = max(band(from_edge.x, HEDGEROW / FIELD.x, blur.x), band(from_edge.y, HEDGEROW / FIELD.y, blur.y));
    return mix(mix(mean, crop, inside.x * inside.y), HEDGE, HEDGE_COVER * hedge);
}

Finish country_finish(Surface s) {
    bool is_water = s.pattern == PATTERN_WATER;
    vec2 drift = CURRENT * (is_water ? lens.time : 0.0);
    float size = is_water ? GUST_SIZE : FIELD_WARP_SIZE;
    float broad = mottle(s.world.xz, size, is_water ? s.blur : 0.0, 3u);
    float coarse = s.closeness * mottle(s.in_tile + drift, WAVE_SIZE, NOISE_BLUR * s.blur, 4u);
    float fine = HIGH_QUALITY
               ? s.closeness * mottle(s.in_tile.yx - drift, is_water ? RIPPLE_SIZE : TUFT_SIZE, NOISE_BLUR * s.blur, 5u)
               : 0.0;

    vec3 field = patchwork(s, s.colour, broad) * (1.0 + CROP_MOTTLE.x * coarse + CROP_MOTTLE.y * fine);
    if (HILLY && !is_water) {
        Finish wild = wild_finish(s, broad);
        wild.albedo = mix(wild.albedo, field, farmable(s, broad) * saturate(2.0 - s.world.y / HIGHEST_FIELDS));
        return wild;
    }
    field = mix(field, WOODS * (1.0 + WOODS_MOTTLE * broad),
                saturate(s.world.y / WOOD_LINE - 1.0 - WOOD_LINE_WANDER * broad));
    Finish finish = matte(s, is_water ? s.colour * (1.0 + GUST_TONE * broad) : field);
    if (is_water) {
        finish.normal = normalize(vec3(RIPPLE_TILT.x * fine + WAVE_TILT.x * coarse, 1.0,
                                       WAVE_TILT.y * coarse - RIPPLE_TILT.y * fine));
        finish.polished = 1.0;
        finish.roughness = WATER_ROUGHNESS + GUST_ROUGHNESS * broad;
    }
    return finish;
}
