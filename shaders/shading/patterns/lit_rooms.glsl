// Which rooms behind a facade have their lights on, and in what colour. world/buildings/habits.py is the same.
#include "generated/habits.glsl"
#include "shading/surface.glsl"

const vec2 FAR_GROUP = vec2(2.0, 3.0);  // Rooms and floors that stand for one light once floors are below a pixel.
const float MEAN_BRIGHTNESS = 0.6, MEAN_ODD_COOLNESS = 0.14;  // Over many lit rooms.
const vec2 PATCH_LIGHT = vec2(0.2, 3.9);  // The least, and the range.
const vec2 TO_PATCHES = vec2(1.6, 1.2), TO_MEAN = vec2(0.4, 0.8);  // Ramps over the rooms in a pixel: slope and offset.

struct Habits {
    float bays;      // In a room.
    float share;     // Of rooms that are lit.
    float by_floor;  // How far whole floors go dark or light together.
    float coolness;
};

float ranged(vec2 span, float share) {
    return span.x + span.y * share;
}

Habits habits_of(uint pattern, uint seed) {
    bool is_offices = pattern >= PATTERN_CONCRETE && pattern <= PATTERN_CURTAIN;
    float busy = random(seed, 0), taste = random(seed, 1);
    vec3 sizes = is_offices ? OFFICE_BAYS : HOME_BAYS;
    float bays = busy < sizes.z ? sizes.x : sizes.y;
    if (is_offices) return Habits(bays, ranged(OFFICE_SHARE, busy * busy), 1.0, ranged(OFFICE_COOLNESS, taste * taste));
    return Habits(bays, ranged(HOME_SHARE, busy), HOME_BY_FLOOR, ranged(HOME_COOLNESS, taste * taste));
}

// Brightness, and that times coolness, of two neighbouring rooms on one floor.
vec4 room_pair(ivec2 room, Habits habits, uint seed) {
    float late = random(hash_cell(ivec2(-1, room.y), seed), 3);
    float share = habits.share * mix(1.0, ranged(LATE_FLOORS, late * late * late), habits.by_floor);
    uvec2 bits = uvec2(hash_cell(room, seed), hash_cell(room + ivec2(1, 0), seed));
    vec2 dimmer = vec2(random(bits.x, 2), random(bits.y, 2));
    vec2 brightness = step(vec2(random(bits.x, 3), random(bits.y, 3)), vec2(share))
                    * (DIMMER.x + DIMMER.y * dimmer * dimmer);
    vec2 odd = vec2(random(bits.x, 1), random(bits.y, 1));
    return vec4(brightness, brightness * min(habits.coolness + ODD_COOLNESS * odd * odd * odd * odd, 1.0));
}

// Averaged over a pixel no larger than a room.
vec2 rooms_under_pixel(vec2 at, vec2 blur, Habits habits, uint seed) {
    ivec2 room = ivec2(floor(at - 0.5));
    vec2 onward = clamp((fract(at - 0.5) - 0.5) / min(blur, 1.0) + 0.5, 0.0, 1.0);
    // Nearby, a pixel that spans two floors shows the wall between their windows, so one floor will do.
    vec4 pair = DISTANT || HIGH_QUALITY
              ? mix(room_pair(room, habits, seed), room_pair(room + ivec2(0, 1), habits, seed), onward.y)
              : room_pair(ivec2(room.x, at.y), habits, seed);
    return mix(pair.xz, pair.yw, onward.x);
}

// The light in the room at this point. `blur` is in bays and floors.
// Far away, rooms give way to larger, fainter patches of the same mean, and those to the mean itself.
vec3 room_light(Surface s, vec2 blur, Habits habits) {
    vec2 at = s.uv / vec2(habits.bays, 1.0);
    blur /= vec2(habits.bays, 1.0);
    float widest = max(blur.x, blur.y);
    vec2 mean = MEAN_BRIGHTNESS * habits.share * vec2(1.0, min(habits.coolness + MEAN_ODD_COOLNESS, 1.0));
    float patches = value_noise(at / FAR_GROUP, s.seed);
    vec2 far = !DISTANT ? mean : mean * mix(PATCH_LIGHT.y * patches * patches * patches + PATCH_LIGHT.x, 1.0,
                                            saturate(widest * TO_MEAN.x - TO_MEAN.y));
    vec2 light = mix(rooms_under_pixel(at, blur, habits, s.seed), far,
                     saturate(widest * TO_PATCHES.x - TO_PATCHES.y));
    return TUNGSTEN * (light.x - light.y) + FLUORESCENT * light.y;
}
