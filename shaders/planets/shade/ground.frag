// A planet's land and sea. Each pixel sums the octaves that it can resolve, whatever patch it lies on,
// so coasts and ridges are sharp at every distance and no change of level shows in the shading.
#include "planets/shade/clouds.glsl"
#include "planets/shade/shadow.glsl"
#include "planets/shade/towns.glsl"

layout(location = 0) out vec4 colour;

const float FINEST_CELL = 2.0;         // Pixels.
const float LOW_QUALITY_CELLS = 72.0;  // At most, from the middle of the picture to its top.
const float STEEPEST_BOOST = 1.6;  // From orbit only gentle slopes are resolved, so they are exaggerated.
const vec3 NIGHT_LIGHT = vec3(0.05, 0.08, 0.17), NIGHT_SLANT = vec3(0.0, -0.5, 0.0);
const float FAR = 0.5;  // From here the flat cells sag so far under the sphere that the air would show them.
const float NIGHT_GREYNESS = 0.65;
const float SUNSET = 0.04;  // The sine of the angle over which the sun sets, with or without air.
const float SKYLIGHT = 1.0, BOUNCE = 0.035;
const float WAVE_SLOPE = 0.035, GLINT_WIDTH = 0.012, WATER_REFLECTS = 0.02;

vec3 sky_light(float sun_height) {
    return SUNLIGHT * SKYLIGHT * (air.gas + air.dust) * twilight(sun_height) * (0.7 + 0.4 * sun_height);
}

vec3 diffuse_light(vec3 normal, vec3 up, vec3 sun, float ridges) {
    float sun_height = dot(up, planet.sun), open = (0.6 + 0.4 * dot(normal, up)) * (0.6 + 0.6 * ridges);
    return sun * (max(dot(normal, planet.sun), 0.0) + BOUNCE * max(sun_height, 0.0)) + sky_light(sun_height) * open;
}

// As if by a full moon, in which the eye sees little colour.
vec3 by_night(vec3 surface, vec3 normal, vec3 up) {
    float lit = 0.25 + 0.9 * max(dot(normal, normalize(0.3 * up - planet.sun + NIGHT_SLANT)), 0.0);
    vec3 seen = mix(surface, vec3(surface.g), NIGHT_GREYNESS);
    return seen * NIGHT_LIGHT * (lit * (1.0 - smoothstep(-0.1, 0.1, dot(up, planet.sun))));
}

vec3 water_glints(vec3 normal, vec3 up, vec3 direction, vec3 sun) {
    float grazing = 1.0 - clamp(-dot(direction, normal), 0.0, 1.0), squared = grazing * grazing;
    float reflected = mix(WATER_REFLECTS, 1.0, squared * squared * grazing);
    float off_mirror = 1.0 + (1.0 - dot(normal, normalize(planet.sun - direction))) / GLINT_WIDTH;
    return reflected * (1.5 * sky_light(dot(up, planet.sun)) + sun * (0.125 / GLINT_WIDTH / (off_mirror * off_mirror)));
}

void main() {
    vec3 ray = ray_through(gl_FragCoord.xy), direction = normalize(ray);
    float depth = imageLoad(distances, ivec2(gl_FragCoord.xy)).r;
    vec3 seen = ray * (depth / planet.radius);
    float distance = length(seen), radius = length(eye_position() + seen);
    bool is_own = radius < planet.reach;
    vec3 offset = along_sphere(planet.anchor, planet.excess, planet.eye + seen), up = planet.anchor + offset;
    float footprint = distance * camera.pixel * planet.radius, afar = smoothstep(0.0, FAR, distance);
    float finest = max(FINEST_CELL * camera.pixel, HIGH_QUALITY ? 0.0 : camera.half_extent.y / LOW_QUALITY_CELLS);
    float octaves = is_own ? min(-log2(distance * finest), float(MOST_OCTAVES)) : 0.0;
    ivec3 point = to_fixed(planet.anchor) + to_fixed(offset);
    Ground ground = ground_at(relief, point, octaves);
    Biome biome = biome_of(palette, ground, up);

    float resolved = smoothstep(-1.0, 4.0, octaves - relief.ranges);  // 0 while a whole range is one pixel.
    ground.slope *= mix(STEEPEST_BOOST, 1.0, resolved);
    vec3 waves = WAVE_SLOPE * (ground.grain - up * dot(ground.grain, up));
    vec3 normal = normalize(mix(normal_of(relief, ground, up), up + waves, biome.water));
    float sun_height = dot(up, planet.sun), above_sea = max(radius, 1.0);
    vec3 sun = sunlight_at(above_sea, density_at(above_sea), sun_height);
    sun *= SUNLIGHT * smoothstep(-SUNSET, SUNSET, sun_height);
    sun *= mix(unshadowed(gl_FragCoord.xy, depth, up, afar < 1.0 && sun_height > -SUNSET), 1.0, afar);
    vec3 light = biome.colour * diffuse_light(normal, up, sun, ground.ridges) + by_night(biome.colour, normal, up)
               + biome.water * water_glints(normal, up, direction, sun)
               + town_lights(ground, biome, point, sun_height, footprint) / camera.exposure;

    Cloud cloud = cloud_at(direction, sphere_span(direction, planet.cloud_radius).x);
    Haze haze = haze_along(direction, mix(distance, sphere_span(direction, 1.0).x, afar));
    colour = vec4(mix(light, cloud.light, cloud.cover) * haze.clearness + haze.light, 1.0);
    colour.rgb *= camera.exposure;
    if (!is_own) discard;
}
