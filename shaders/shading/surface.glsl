// A pattern's input, the Surface at a pixel, and its output, a Finish for lighting.
#include "lights/outdoors.glsl"
#include "shading/families.glsl"
#include "shading/sun_shadow.glsl"
#include "shading/surroundings.glsl"

layout(constant_id = 1) const bool DISTANT = false;

struct Surface {
    vec3 position;  // From the eye.
    vec3 view;      // Unit, away from the eye.
    float distance;
    vec3 world;     // Coarse far from the origin: for patterns of many metres.
    vec2 in_tile;   // The world's x and z, exact but wrapping every TILE metres: for fine patterns.
    vec3 normal;
    vec2 uv;
    vec2 cell;      // Metres in one unit of u and of v.
    vec3 across, down;  // Where the next pixel to the right, and below, meets this surface's plane.
    float blur;     // The pixel's longer side on the surface, in metres.
    vec2 uv_blur;   // The metres that it covers along u and along v.
    // Fades from 1 to 0 with distance, and is a constant 0 in the distant family: whatever it scales is free there.
    float closeness;
    uint material, pattern;
    uint seed;      // From the instance's id.
    vec3 colour;    // The packed material's, linear.
    float sun, sky; // The share of each that reaches it.
    vec3 lamplight;
};

struct Finish {
    vec3 albedo;
    vec3 normal;
    vec3 emission;
    vec3 mirror;      // Reflectance seen head on,
    float polished;   // over this share of the pixel.
    float roughness;  // 0 to 1.
};

const vec3 PLAIN_MIRROR = vec3(0.04);  // What any surface that is not a metal reflects head on.

Finish matte(Surface surface, vec3 albedo) {
    return Finish(albedo, surface.normal, vec3(0.0), PLAIN_MIRROR, 0.0, 1.0);
}

const float LAMP_STRENGTH = 1.3;
const float REVEAL_REACH = 0.55;  // Metres towards the sun: far enough to leave the wall by its opening.
const float FINEST_BLUR = 1e-4;

Surface read_surface() {
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    float along_axis = distance_at(pixel);
    uvec4 words = words_at(pixel, along_axis);
    vec3 ray = ray_through(gl_FragCoord.xy);
    Surface s;
    s.position = ray * along_axis;
    s.view = ray * (1.0 / length(ray));
    s.distance = along_axis * length(ray);
    s.world = s.position + lens.eye;
    s.in_tile = mod(s.position.xz + lens.eye_in_tile, TILE);
    s.normal = unpack_normal(words);
    s.uv = unpack_uv(words);
    s.cell = unpack_cell(words);

    vec2 slides = vec2(dot(lens.across, s.normal), dot(lens.down, s.normal)) / min(dot(ray, s.normal), -1e-3);
    s.across = lens.across * along_axis - s.position * slides.x;
    s.down = lens.down * along_axis - s.position * slides.y;
    s.blur = sqrt(max(dot(s.across, s.across), dot(s.down, s.down)));
    // Neighbours may lie on another surface, where the plane's own bound takes over.
    s.uv_blur = clamp(fwidth(s.uv) * s.cell, max(along_axis * lens.pixel, FINEST_BLUR), 1.5 * s.blur + FINEST_BLUR);

    s.material = words.w;
    s.pattern = pattern_of(s.material);
    s.seed = scramble(unpack_seed(words) + 1u);
    s.colour = colour_of(s.material);
    s.closeness = DISTANT ? 0.0 : saturate((DETAIL_FADE.y - along_axis * lens.pixel) / (DETAIL_FADE.y - DETAIL_FADE.x));
    s.sun = sun_visibility(s.position + daylight.key * (s.pattern == PATTERN_REVEAL ? REVEAL_REACH : 0.0),
                           s.normal, s.distance);
    vec4 above = seen_from_above(s.position, s.normal, s.pattern);
    float height = max(s.world.y, 0.0);
    s.sky = sky_visibility(above.a, height) * (HIGH_QUALITY ? openness(along_axis) : 1.0);
    s.sun *= sun_past_moving();
    if (!DISTANT) above.rgb = with_near_lamps(above.rgb, s.distance);
    s.lamplight = above.rgb * (lamp_reach(height, s.normal) * LAMP_STRENGTH * lamps_on);
    return s;
}
