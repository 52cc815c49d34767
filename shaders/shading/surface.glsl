// A pattern's input, the Surface at a pixel, and its output, a Finish for lighting.
#include "materials/brdf.glsl"
#include "materials/facade_look.glsl"
#include "shading/families.glsl"
#include "shading/sun_shadow.glsl"
#include "shading/surroundings.glsl"

const float LAMP_STRENGTH = 1.3;
const float FINEST_BLUR = 1e-4;

struct Surface {
    vec3 position;  // From the eye.
    vec3 view;      // Unit, away from the eye. It may be that of a neighbouring pixel.
    float distance;
    vec3 world;     // Coarse far from the origin: for patterns of many metres. Its y counts from the world's level.
    vec2 in_tile;   // The world's x and z, exact but wrapping every TILE metres: for fine patterns.
    vec3 normal;
    vec2 uv;
    vec2 cell;      // Metres in one unit of u and of v.
    vec3 across, down;  // Steps of `lens.sample_width` pixels to the right, and down, on this surface's plane.
    float blur;     // The pixel's longer side on the surface, in metres.
    vec2 uv_blur;   // The metres that it covers along u and along v.
    // Fades from 1 to 0 with distance, and is a constant 0 in distant families: whatever it scales is free there.
    float closeness;
    uint material, pattern;
    uint seed;      // From the instance's id.
    vec3 colour;    // The packed material's, linear.
    float sun, sky; // The share of each that reaches it.
    vec3 lamplight;
    vec4 haze;      // The light that the air adds, and the share that it lets through.
    MaterialSample own;  // A material of the table,
    float own_share;     // over this share of the pixel. It takes its colour from the Finish.
    uint replaced;       // How much of the pattern that replaces.
    FacadeLook look;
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

// Whether a picture takes the place of its bricks, slabs or tiles.
bool is_pictured(Surface s) {
    return s.replaced == REPLACES_PATTERN;
}

vec3 base_colour(Surface s) {
    return mix(s.colour, s.own.colour, bvec3(is_pictured(s)));
}

// Tests for a pattern, and is a constant in a family that cannot have it.
bool is(Surface s, uint pattern) {
    return all(bvec2(may_meet(pattern), s.pattern == pattern));  // `&&` would be a branch.
}
