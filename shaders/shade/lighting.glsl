// From a finish to the light that reaches the eye.
#include "shade/surface.glsl"
#include "sky/air.glsl"

uniform sampler2D dome;

const float SHARPEST_GLINT = 900.0;
const float WALL_BOUNCE = 0.24;
const float HAZE_BLUENESS = 0.7;

// From the sky and the ground. Walls that face the sun's side of the sky get more, and in its colour.
vec3 ambient(Surface s, vec3 normal) {
    float sunward = saturate(0.3 + 0.7 * dot(normal.xz, daylight.sun.xz)) * (1.0 - abs(normal.y));
    vec3 light = mix(daylight.bounce, daylight.skylight, 0.56 + 0.44 * normal.y) + daylight.glow * (0.14 * sunward);
    // Down among buildings, less of it is blue sky and more has come off sunlit walls.
    return (light + daylight.key_light * (WALL_BOUNCE * (1.0 - s.sky))) * s.sky;
}

vec3 irradiance(Surface s, vec3 normal) {
    return daylight.key_light * (saturate(dot(normal, daylight.key)) * s.sun) + ambient(s, normal) + s.lamplight;
}

// The sky, above a skyline that stands taller the deeper the surface lies among buildings.
vec3 surroundings(Surface s, vec3 direction, float roughness) {
    vec3 sky = HIGH_QUALITY ? textureLod(dome, dome_uv(direction), 0.0).rgb : clear_sky(direction);
    sky = mix(sky, daylight.skylight * 1.2, roughness * roughness);
    float bearing = direction.x / (abs(direction.x) + abs(direction.z) + 1e-4) * 9.0 + s.world.x * 0.01 + s.world.z * 0.013;
    uint tower = hash_cell(ivec2(floor(bearing), direction.z > 0.0), 0u);
    float distinct = HIGH_QUALITY ? s.closeness * (1.0 - roughness) : 0.0;
    float skyline = (1.02 - s.sky) * mix(0.7, 1.5 * random(tower, 3), distinct) - s.world.y * 0.0004;
    float open = beyond(direction.y, skyline, mix(0.5, 0.04, distinct));
    vec3 city = (daylight.bounce + daylight.skylight) * mix(0.22, 0.08 + 0.3 * random(tower, 2), distinct);
    return mix(city + 0.1 * s.lamplight, sky, open);
}

vec3 reflection(Surface s, Finish finish) {
    vec3 direction = reflect(s.view, finish.normal);
    float glancing = 1.0 - saturate(-dot(s.view, finish.normal)), squared = glancing * glancing;
    vec3 fresnel = mix(finish.mirror, vec3(1.0 - 0.75 * finish.roughness), squared * squared * glancing);
    // A lobe about the light whose energy stays the same as it widens.
    float smoothness = 1.0 - finish.roughness, sharpness = 2.0 + SHARPEST_GLINT * smoothness * smoothness * smoothness * smoothness;
    float lobe = 1.0 / (1.0 + sharpness * (1.0 - dot(direction, daylight.key)));
    vec3 glint = daylight.key_light * (0.12 * sharpness * lobe * lobe * s.sun * saturate(8.0 * dot(s.normal, daylight.key)));
    return (surroundings(s, direction, finish.roughness) + glint) * fresnel * finish.polished;
}

vec3 through_haze(Surface s, vec3 light) {
    float clear = clarity(s.distance, s.position.y);
    // A little air is blue with skylight. Only a great deal of it takes on the horizon's colour.
    return mix(mix(horizon_colour(s.view), daylight.skylight, HAZE_BLUENESS * clear), light, clear);
}

vec4 lit(Surface s, Finish finish) {
    return vec4(through_haze(s, finish.albedo * irradiance(s, finish.normal) + finish.emission + reflection(s, finish)), 1.0);
}
