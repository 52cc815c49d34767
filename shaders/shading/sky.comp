// The dome, and before it what is too sharp for its texels: the sun, the moon and the stars.
#include "shading/coarse_pixels.glsl"
#include "sky/air.glsl"

uniform sampler2D dome;

const float DISC_RADIUS = 0.0125;  // Radians: about twice life size, as a photograph makes it seem.
const float DISC_BRIGHTNESS = 24.0;
const float STAR_CELLS = 170.0;    // Across the dome.
const float STARRED_SHARE = 0.16;
const uint STAR_SEED = 5u;
const vec2 STAR_LIGHT = vec2(0.012, 0.3);  // The faintest, and the range.
const float STAR_FALLOFF = 0.8;
const float DISC_BLUR = 1.5;               // Pixels.
const vec2 DISC_SETS = vec2(0.005, 0.01);  // The sine of the height at which the disc is cut off, and the cut's width.
const float STARS_RISE = 5.0, DOME_RISE = 60.0;  // How quickly each comes out of the haze above the horizon.

float stars(vec3 direction) {
    // Stereographic, so that stars stay round.
    float scale = STAR_CELLS * 0.5 / (1.0 + abs(direction.y));
    vec2 at = direction.xz * scale;
    uint star = hash_cell(ivec2(floor(at)), STAR_SEED);
    vec2 offset = (fract(at) - 0.25 - 0.5 * vec2(random(star, 0), random(star, 1))) / min(scale * lens.pixel, 0.25);
    float magnitude = random(star, 2);
    magnitude *= magnitude * magnitude;
    return random(star, 3) < STARRED_SHARE
         ? saturate(1.0 - STAR_FALLOFF * dot(offset, offset)) * (STAR_LIGHT.x + STAR_LIGHT.y * magnitude * magnitude)
         : 0.0;
}

void shade(CoarsePixel coarse) {
    vec3 haze = horizon_colour(normalize(ray_through(vec2(coarse.quad + 1))));
    [[dont_unroll]] do {
        ivec2 pixel = take_pixel(coarse);
        vec3 direction = normalize(ray_through(vec2(pixel) + 0.5));
        vec4 sky = texture(dome, dome_uv(direction));
        float disc = 1.0 - beyond(length(direction - daylight.key), DISC_RADIUS, DISC_BLUR * lens.pixel);
        vec3 bodies = daylight.key_light * (disc * DISC_BRIGHTNESS * beyond(direction.y, DISC_SETS.x, DISC_SETS.y))
                    + (LAMPS_OFF ? 0.0 : stars(direction) * daylight.stars * saturate(direction.y * STARS_RISE));
        // At and below the horizon it is exactly the haze, so the ground's end cannot be seen.
        vec3 colour = mix(haze, sky.rgb, saturate(direction.y * DOME_RISE)) + bodies * sky.a * sky.a;
        imageStore(picture, pixel, vec4(colour, 1.0));
    } while (coarse.corners != 0u);
}
