// The room behind a distant pane, found by casting the view ray into a box.
#include "common/filtering.glsl"

const float ROOM_DEPTH = 5.0;
const float FURNITURE_DEPTH = 1.6, FURNITURE_WIDTH = 0.9;
const float CEILING_LIGHT_PITCH = 2.1;
const float MEAN_ROOM_TONE = 0.62;

// `at` is metres from the room's lower left corner, and `ray` is along the wall, up, and inward.
// Returns how bright the surface seen is, and how much of a ceiling light is seen.
vec2 look_into_room(vec2 at, vec3 ray, vec2 size, float blur, uint room) {
    vec3 box = vec3(size, ROOM_DEPTH), from = vec3(at, 0.0);
    vec3 reach = (step(0.0, ray) * box - from) / mix(ray, vec3(1e-5), equal(ray, vec3(0.0)));
    float nearest = min(reach.x, min(reach.y, reach.z));
    vec3 hit = from + ray * nearest;
    bool is_level = reach.y == nearest, is_ceiling = is_level && ray.y > 0.0;

    float wall = (reach.x == nearest ? 0.62 : 0.8) * (0.55 + 0.6 * hit.y / size.y);
    float tone = (is_ceiling ? 0.85 : is_level ? 0.36 : wall) * (1.1 - 0.45 * hit.z / ROOM_DEPTH);
    vec2 spread = blur * vec2(1.5, 1.0 + ray.z / max(abs(ray.y), 0.05)) / CEILING_LIGHT_PITCH;
    vec2 panels = hit.xz / CEILING_LIGHT_PITCH + 0.5;
    float lamp = is_ceiling ? stripes(panels.x, 0.45, spread.x) * stripes(panels.y, 0.2, spread.y) : 0.0;

    // A row of dark shapes of all heights stands for desks, sofas and cupboards.
    float to_row = FURNITURE_DEPTH / ray.z;
    vec2 row = at + ray.xy * to_row;
    uint piece = hash_cell(ivec2(floor(row.x / FURNITURE_WIDTH), 0), room);
    float tall = random(piece, 3), height = 0.45 + 0.5 * tall + (tall > 0.88 ? 0.9 : 0.0);
    float covered = to_row < nearest && random(piece, 1) > 0.3 ? 1.0 - beyond(row.y, height, blur) : 0.0;
    return mix(vec2(tone, lamp), vec2(0.1 + 0.25 * random(piece, 2), 0.0), covered);
}
