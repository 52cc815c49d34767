// Lights a Finish and adds haze.
#include "shading/surface.glsl"
#include "sky/air.glsl"

uniform sampler2D dome;

const float SHARPEST_GLINT = 900.0;
const float BRIGHTEST_HIGHLIGHT = 60.0;  // Against a white surface in the same light.
const float WALL_BOUNCE = 0.24;
const float HAZE_BLUENESS = 0.7;
const float BROADEST_GLINT = 2.0, GLINT_STRENGTH = 0.12;
const float GLINT_ONSET = 8.0;     // How quickly a glint comes in as its face turns to the light.
const float ROUGH_DULLING = 0.75;  // The share of a glancing reflection that the roughest surface loses.
const float ROUGH_SKY_GAIN = 1.2, WALL_GLOW = 0.14;
// Each is a value on an upright wall, and what facing straight up, or the sun, adds to it.
const vec2 SKY_SHARE = vec2(0.56, 0.44), SUNWARD = vec2(0.3, 0.7);

// The skyline that reflections show is made up: a tower of random height and tone on each bearing.
const float TOWERS_A_QUARTER = 9.0;            // Of the compass.
const vec2 SKYLINE_DRIFT = vec2(0.01, 0.013);  // Towers that go by in a metre along x and z.
const float NO_SKYLINE = 1.02;                 // The share of open sky at which it has no height.
const float SKYLINE_SINK = 0.0004;             // For each metre above the ground.
const vec2 TOWER_HEIGHT = vec2(0.7, 1.5), SKYLINE_BLUR = vec2(0.5, 0.04);  // Blurred together, and distinct.
const vec2 TOWER_TONE = vec2(0.08, 0.3);       // The least, and the range.
const float CITY_TONE = 0.22, CITY_LAMPLIGHT = 0.1;

// From the sky and the ground. Walls that face the sun's side of the sky get more, and in its colour.
vec3 ambient(Surface s, vec3 normal) {
    float sunward = saturate(SUNWARD.x + SUNWARD.y * dot(normal.xz, daylight.sun.xz)) * (1.0 - abs(normal.y));
    vec3 light = mix(daylight.bounce, daylight.skylight, SKY_SHARE.x + SKY_SHARE.y * normal.y)
               + daylight.glow * (WALL_GLOW * sunward);
    // Down among buildings, less of it is blue sky and more has come off sunlit walls.
    return (light + daylight.key_light * (WALL_BOUNCE * (1.0 - s.sky))) * s.sky;
}

vec3 irradiance(Surface s, vec3 normal) {
    return daylight.key_light * (saturate(dot(normal, daylight.key)) * s.sun) + ambient(s, normal) + s.lamplight;
}

// The sky, above a skyline that stands taller the deeper the surface lies among buildings.
vec3 surroundings(Surface s, vec3 direction, float roughness) {
    vec3 sky = HIGH_QUALITY ? texture(dome, dome_uv(direction)).rgb : clear_sky(direction);
    sky = mix(sky, daylight.skylight * ROUGH_SKY_GAIN, roughness * roughness);
    float bearing = direction.x / (abs(direction.x) + abs(direction.z) + 1e-4) * TOWERS_A_QUARTER
                  + s.world.x * SKYLINE_DRIFT.x + s.world.z * SKYLINE_DRIFT.y;
    uint tower = hash_cell(ivec2(floor(bearing), direction.z > 0.0), 0u);
    float distinct = HIGH_QUALITY ? s.closeness * (1.0 - roughness) : 0.0;
    float skyline = (NO_SKYLINE - s.sky) * mix(TOWER_HEIGHT.x, TOWER_HEIGHT.y * random(tower, 3), distinct)
                  - s.world.y * SKYLINE_SINK;
    float open = beyond(direction.y, skyline, mix(SKYLINE_BLUR.x, SKYLINE_BLUR.y, distinct));
    vec3 city = (daylight.bounce + daylight.skylight)
              * mix(CITY_TONE, TOWER_TONE.x + TOWER_TONE.y * random(tower, 2), distinct);
    return mix(city + CITY_LAMPLIGHT * s.lamplight, sky, open);
}

vec3 reflection(Surface s, Finish finish) {
    vec3 direction = reflect(s.view, finish.normal);
    float glancing = 1.0 - saturate(-dot(s.view, finish.normal)), squared = glancing * glancing;
    vec3 fresnel = mix(finish.mirror, vec3(1.0 - ROUGH_DULLING * finish.roughness), squared * squared * glancing);
    // A lobe about the light whose energy stays the same as it widens.
    float smoothness = 1.0 - finish.roughness;
    float sharpness = BROADEST_GLINT + SHARPEST_GLINT * smoothness * smoothness * smoothness * smoothness;
    float lobe = 1.0 / (1.0 + sharpness * (1.0 - dot(direction, daylight.key)));
    float facing = saturate(GLINT_ONSET * dot(s.normal, daylight.key));
    vec3 glint = daylight.key_light * (GLINT_STRENGTH * sharpness * lobe * lobe * s.sun * facing);
    return (surroundings(s, direction, finish.roughness) + glint) * fresnel * finish.polished;
}

vec4 haze_before(Surface s) {
    float clear = clarity(s.distance, s.position.y);
    // A little air is blue with skylight. Only a great deal of it takes on the horizon's colour.
    return vec4(mix(horizon_colour(s.view), daylight.skylight, HAZE_BLUENESS * clear) * (1.0 - clear), clear);
}

// A point and its light, for what is drawn after shading. The sun's shadow is looked up `lift` metres off it.
Surface surface_in_the_open(vec3 position, vec3 view, vec3 normal, float lift) {
    Surface s;
    s.position = position;
    s.distance = dot(position, view);
    s.view = view;
    s.world = position + lens.eye;
    s.normal = normal;
    s.closeness = 1.0;
    s.sun = sun_visibility(position + normal * lift, normal, s.distance);
    Overhead above = seen_from_above(position, normal, PATTERN_GLASS);
    s.sky = sky_visibility(above, s.world.y);
    s.lamplight = above.pools * (lamp_reach(above_street(above, s.world.y), normal) * LAMP_STRENGTH * daylight.lamps);
    s.haze = haze_before(s);
    return s;
}

// The light that a material of the table sends to the eye. Lamps are known only by their sum, as ambient light is.
vec3 reflected(Surface s, MaterialSample m) {
    Response r = response_of(m, -s.view);
    vec3 sun = min(from_light(m, r, -s.view, daylight.key), BRIGHTEST_HIGHLIGHT) * daylight.key_light * s.sun;
    vec3 before = ambient(s, m.normal) + s.lamplight, behind = ambient(s, -m.normal) + s.lamplight;
    vec3 mirrored = surroundings(s, reflect(s.view, m.normal), mix(m.roughness, m.clear_coat_roughness, m.clear_coat));
    return sun + from_around(m, r, before, behind, mirrored) * m.occlusion + m.emission * m.glow;
}

vec3 lit(Surface s, Finish finish) {
    vec3 light = finish.albedo * irradiance(s, finish.normal) + finish.emission + reflection(s, finish);
    return light * s.haze.a + s.haze.rgb;
}
