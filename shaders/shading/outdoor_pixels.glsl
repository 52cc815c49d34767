// Shades a coarse pixel out of doors. A family's shader includes this, and defines `finish_of`.
// Patterns, the sun's shadows and reflections are found for each pixel. Haze and the overhead map are shared.
// A twin that defines TABLE also shades rows of the table, and one that defines RESTYLING lays them over patterns.
#include "lights/outdoors.glsl"
#include "shading/coarse_pixels.glsl"
#include "shading/lighting.glsl"
#include "shading/openness.glsl"
#ifdef TABLE
#include "materials/packing.glsl"
#endif
#ifdef RESTYLING
#include "shading/restyling.glsl"
#endif

const float REVEAL_REACH = 0.55;  // Metres towards the sun: far enough to leave the wall by its opening.
const float PANE_TILT = 0.03;     // The most by which a pane faces the sun more than its wall does.

const float TUNNEL_SKY = 0.06;    // The share of daylight that reaches a tunnel's surfaces,
const vec3 TUNNEL_LIGHT = vec3(0.62, 0.47, 0.28);  // and what its lamps give them.

Finish finish_of(inout Surface s);

void place(inout Surface s, vec3 position) {
    s.position = position;
    s.distance = length(position);
    s.view = position * (1.0 / s.distance);
    s.world = position + lens.eye;
    s.in_tile = mod(position.xz + lens.eye_in_tile, TILE);
}

// What the G-buffer says of a pixel.
Surface read_surface(ivec2 pixel, float along_axis, uvec4 words) {
    vec3 ray = ray_through(vec2(pixel) + 0.5);
    Surface s;
    place(s, ray * along_axis);
    s.normal = unpack_normal(words);
    s.uv = unpack_uv(words);
    s.cell = unpack_cell(words);

    vec2 slides = vec2(dot(lens.across, s.normal), dot(lens.down, s.normal)) / min(dot(ray, s.normal), -1e-3);
    s.across = (lens.across * along_axis - s.position * slides.x) * lens.sample_width;
    s.down = (lens.down * along_axis - s.position * slides.y) * lens.sample_width;
    s.blur = sqrt(max(dot(s.across, s.across), dot(s.down, s.down)));

    s.material = words.w;
    s.pattern = pattern_of(s.material);
    s.seed = scramble(unpack_seed(words) + 1u);
    s.colour = colour_of(s.material);
    s.replaced = REPLACES_NOTHING;
#ifdef WALLS
    s.look = look_of(s.material);
#else
    s.look = usual_look(s.pattern);
#endif
    float width = along_axis * lens.footprint;
    s.closeness = DISTANT ? 0.0 : saturate((DETAIL_FADE.y - width) / (DETAIL_FADE.y - DETAIL_FADE.x));
    return s;
}

// The metres along u and v that a pixel covers. Neighbours may lie on another surface, so the plane bounds it.
vec2 uv_blur_at(ivec2 pixel, Surface s, float along_axis) {
    ivec2 last = imageSize(surfaces) - 1;
    ivec2 beside = min(pixel ^ ivec2(1, 0), last), below = min(pixel ^ ivec2(0, 1), last);
    vec2 change = abs(unpack_uv(words_at(beside, distance_at(beside))) - s.uv)
                + abs(unpack_uv(words_at(below, distance_at(below))) - s.uv);
    change *= lens.sample_width;
    return clamp(change * s.cell, max(along_axis * lens.footprint, FINEST_BLUR), 1.5 * s.blur + FINEST_BLUR);
}

// A pixel's Surface, but for its light. On one face, only its place and its uv differ from the first's.
Surface surface_at(ivec2 pixel, ivec2 first_pixel, Surface first) {
    uvec4 words = imageLoad(surfaces, pixel);
    Surface s = first;
    if (keeps_to_a_face(FAMILY)) {
        vec2 steps = vec2(pixel - first_pixel);
        place(s, first.position + first.across * steps.x + first.down * steps.y);
        s.uv = unpack_uv(uvec4(words.xyz, first.material));
    } else {
        s = read_surface(pixel, distance_at(pixel), words);
    }
    if (!HIGH_QUALITY) s.view = first.view;  // On high, glass reflects sharp edges.
    s.closeness = first.closeness;
    s.uv_blur = first.uv_blur;
    s.haze = first.haze;
#ifdef TABLE
    s.own = unpack_sample(words);
    s.own_share = float(s.pattern == PATTERN_TABLE);
#endif
    return s;
}

float sunlight_on(Surface s) {
#ifdef TABLE
    // What light passes through is shadowed on the side that faces the sun.
    s.normal *= s.own.translucency * dot(s.normal, daylight.key) < 0.0 ? -1.0 : 1.0;
#endif
    // A face that the sun cannot light looks up one place, which stays in the cache. Other families bend normals.
    const bool IS_SMOOTH = FAMILY == SHADER_FACADE || FAMILY == SHADER_DISTANT_FACADE || FAMILY == SHADER_MATTE
                        || FAMILY == SHADER_GLOSSY;
    float matters = IS_SMOOTH ? step(-PANE_TILT, dot(s.normal, daylight.key)) : 1.0;
    vec3 lifted = s.position + daylight.key * (is(s, PATTERN_REVEAL) ? REVEAL_REACH : 0.0);
    return sun_visibility(lifted * matters, s.normal, s.distance);
}

vec3 colour_at(Surface s, ivec2 pixel) {
#ifdef RESTYLING
    restyle(s, pixel);
#endif
    Finish finish = finish_of(s);
#if defined(TABLE) || defined(RESTYLING)
    s.own.colour = finish.albedo;
    finish.albedo *= 1.0 - s.own_share;
    vec3 rest = lit(s, finish);
    s.sun *= max(step(0.0, dot(s.normal, daylight.key)), sign(s.own.translucency));  // Not even on a bump behind.
    return rest + reflected(s, s.own) * (s.own_share * s.haze.a);
#else
    return lit(s, finish);
#endif
}

void shade(CoarsePixel coarse) {
    float along_axis = distance_at(coarse.first);
    Surface first = read_surface(coarse.first, along_axis, imageLoad(surfaces, coarse.first));
    vec4 moving = sun_past_moving(coarse.quad);
    Overhead above = seen_from_above(first.position, first.normal, first.pattern);
    mat4 street = street_light_round(coarse.quad);
    float open = HIGH_QUALITY ? openness(coarse.quad, along_axis) : 1.0;
    first.uv_blur = uv_blur_at(coarse.first, first, along_axis);
    first.haze = haze_before(first);

    [[dont_unroll]] do {
        ivec2 pixel = take_pixel(coarse);
        Surface s = surface_at(pixel, coarse.first, first);
        s.sun = sunlight_on(s) * bilinear(moving, vec2(pixel & 1));
        s.sky = sky_visibility(above, keeps_to_a_face(FAMILY) ? first.world.y : s.world.y) * open;
        // On the ground, a pool of lamplight may be only a few pixels wide.
        Overhead own = may_meet(PATTERN_STREET) ? seen_from_above(s.position, s.normal, s.pattern) : above;
        vec3 pools = DISTANT ? own.pools : with_near_lamps(own.pools, street_light_at(street, pixel), s.distance);
        s.lamplight = pools * (lamp_reach(above_street(own, s.world.y), s.normal) * LAMP_STRENGTH * lamps_on);
        if (is_in_tunnel(s.material)) {
            s.sky *= TUNNEL_SKY;
            s.lamplight = TUNNEL_LIGHT;
        }
        imageStore(picture, pixel, vec4(colour_at(s, pixel), 1.0));
    } while (coarse.corners != 0u);
}
