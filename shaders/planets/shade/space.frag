// The sun, the stars and the band of the galaxy.
#include "common/hash.glsl"
#include "planets/shade/air.glsl"

layout(location = 0) out vec4 colour;

const float SUN_RADIUS = 0.011, SUN_BRIGHTNESS = 60.0;  // Radians.
const float STAR_CELLS = 70.0, STARRED_SHARE = 0.2;     // From the middle of a cube's face to its edge.
const vec3 GALACTIC_POLE = normalize(vec3(0.45, 0.75, 0.48));
const vec3 GALAXY = vec3(0.011, 0.011, 0.019);
const vec3 WARM_STAR = vec3(1.0, 0.78, 0.58), COOL_STAR = vec3(0.66, 0.8, 1.0);

vec3 stars(vec3 direction, float crowding) {
    vec3 size = abs(direction);
    bool is_x = size.x > max(size.y, size.z), is_y = !is_x && size.y > size.z;
    vec3 faced = is_x ? direction.yzx : is_y ? direction.zxy : direction;
    vec2 at = faced.xy * (STAR_CELLS / abs(faced.z));
    uint star = scramble(hash_cell(ivec2(floor(at)), uint(is_x) + 2u * uint(is_y) + 4u * uint(faced.z > 0.0)));
    float blur = min(STAR_CELLS * camera.pixel / (faced.z * faced.z), 0.25);
    vec2 offset = (fract(at) - 0.25 - 0.5 * vec2(random(star, 0), random(star, 1))) / blur;
    float magnitude = random(star, 2), chance = random(star, 3) / (STARRED_SHARE * crowding);
    magnitude *= magnitude * magnitude;
    float light = max(1.0 - dot(offset, offset), 0.0) * (0.012 + 0.5 * magnitude * magnitude * magnitude);
    return chance < 1.0 ? light * mix(WARM_STAR, COOL_STAR, chance) : vec3(0.0);
}

void main() {
    vec3 direction = normalize(ray_through(gl_FragCoord.xy));
    vec2 turn = camera.turn;
    vec3 fixed_sky = vec3(direction.x * turn.x - direction.z * turn.y, direction.y, dot(direction.xz, turn.yx));
    float latitude = dot(fixed_sky, GALACTIC_POLE), band = 1.0 / (1.0 + 40.0 * latitude * latitude);
    vec2 along = vec2(fixed_sky.x - fixed_sky.z, latitude * 2.0);
    float wisps = value_noise(along * 5.0, 1u) + 0.6 * value_noise(along * 17.0, 2u);
    vec3 night = stars(fixed_sky, 1.0 + 2.0 * band) + GALAXY * (band * band * wisps * wisps);

    float from_sun = length(direction - camera.sun), radius = max(length(eye_position()), 1.0);
    float disc = clamp((SUN_RADIUS - from_sun) / camera.pixel + 0.5, 0.0, 1.0);
    float corona = max(1.0 - from_sun / CORONA_RADIUS, 0.0) / (1.0 + from_sun * from_sun / (SUN_RADIUS * SUN_RADIUS));
    // The air dims all that lies beyond it by one number, so the sun's reddening is put in here.
    vec3 tint = sunlight_at(radius, density_at(radius), dot(eye_position(), camera.sun) / radius);
    tint /= max(tint.r, max(tint.g, tint.b)) + 1e-6;
    colour = vec4(night * (camera.darkness * camera.exposure) + tint * (SUN_BRIGHTNESS * disc + corona), 1.0);
}
