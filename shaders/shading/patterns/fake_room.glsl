// Interior mapping: the room behind a distant pane, found by casting the view ray into a box.
#include "common/filtering.glsl"

const float ROOM_DEPTH = 5.0;
const float FURNITURE_DEPTH = 1.6, FURNITURE_WIDTH = 0.9;
const float CEILING_LIGHT_PITCH = 2.1;
const float MEAN_ROOM_TONE = 0.62;
const float SIDE_TONE = 0.62, BACK_TONE = 0.8, CEILING_TONE = 0.85, FLOOR_TONE = 0.36;
const vec2 UP_WALL = vec2(0.55, 0.6), INTO_ROOM = vec2(1.1, 0.45);  // A tone at the start, and its change on the way.
const vec2 PANEL_SHARE = vec2(0.45, 0.2);  // Of the pitch, along the wall and inward.
const vec2 PIECE_HEIGHT = vec2(0.45, 0.5), PIECE_TONE = vec2(0.1, 0.25);  // The least, and the range.
const float GAP_SHARE = 0.3, CUPBOARD_ABOVE = 0.88, CUPBOARD_RISE = 0.9;

// `at` is metres from the room's lower left corner, and `ray` is along the wall, up, and inward.
// Returns how bright the surface seen is, and how much of a ceiling light is seen.
vec2 look_into_room(vec2 at, vec3 ray, vec2 size, float blur, uint room) {
    vec3 box = vec3(size, ROOM_DEPTH), from = vec3(at, 0.0);
    vec3 reach = (step(0.0, ray) * box - from) / mix(ray, vec3(1e-5), equal(ray, vec3(0.0)));
    float nearest = min(reach.x, min(reach.y, reach.z));
    vec3 hit = from + ray * nearest;
    bool is_level = reach.y == nearest, is_ceiling = is_level && ray.y > 0.0;

    float wall = (reach.x == nearest ? SIDE_TONE : BACK_TONE) * (UP_WALL.x + UP_WALL.y * hit.y / size.y);
    float tone = (is_ceiling ? CEILING_TONE : is_level ? FLOOR_TONE : wall)
               * (INTO_ROOM.x - INTO_ROOM.y * hit.z / ROOM_DEPTH);
    vec2 spread = blur * vec2(1.5, 1.0 + ray.z / max(abs(ray.y), 0.05)) / CEILING_LIGHT_PITCH;
    vec2 panels = hit.xz / CEILING_LIGHT_PITCH + 0.5;
    float lamp = mix(0.0, stripes(panels.x, PANEL_SHARE.x, spread.x) * stripes(panels.y, PANEL_SHARE.y, spread.y),
                     is_ceiling);

    // A row of dark shapes of all heights stands for desks, sofas and cupboards.
    float to_row = FURNITURE_DEPTH / ray.z;
    vec2 row = at + ray.xy * to_row;
    uint piece = hash_cell(ivec2(floor(row.x / FURNITURE_WIDTH), 0), room);
    float tall = random(piece, 3);
    float height = PIECE_HEIGHT.x + PIECE_HEIGHT.y * tall + (tall > CUPBOARD_ABOVE ? CUPBOARD_RISE : 0.0);
    float covered = float(to_row < nearest) * float(random(piece, 1) > GAP_SHARE) * (1.0 - beyond(row.y, height, blur));
    return mix(vec2(tone, lamp), vec2(PIECE_TONE.x + PIECE_TONE.y * random(piece, 2), 0.0), covered);
}
