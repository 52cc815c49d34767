// Walls and their windows, with no polygon for any window. u counts bays and v floors.
// Choices are made with `mix`, since SwiftShader's compile time doubles with each branch inside a loop.
#include "generated/windows.glsl"
#include "shading/lighting.glsl"
#include "shading/patterns/fake_room.glsl"
#include "shading/patterns/glass.glsl"
#include "shading/patterns/lit_rooms.glsl"
#include "shading/patterns/masonry.glsl"

const float LINTEL = 0.2, SILL = 0.1, TRIM_OVERHANG = 0.09;
const float FILTER_WIDTH = 1.35;  // Pixels.
const vec3 TRIM_STONE = vec3(0.56, 0.52, 0.45);
const vec3 PALE_FRAME = vec3(0.68, 0.67, 0.63), DARK_FRAME = vec3(0.03, 0.032, 0.036);
const float MOST_GLANCING = 0.02;         // The least cosine between the view and a wall's normal.
const vec2 DETAIL_RAMP = vec2(1.8, 6.0);  // Detail fades as a pixel grows from about an eighth of a bay to a third.
const float TRIM_PALENESS = 1.25, TRIM_TINT = 0.35, SILL_SHADOW = 0.45, SPANDREL_TONE = 0.3;
const float PIER_SHARE = 0.45, PANEL_DARKNESS = 0.55;

const float SIGN_HUES = 0.75, SIGN_GREY = 0.25, SIGN_SATURATION = 0.85;
const float SHOP_FRONT_TOP = 0.9, BARE_SHOPS = 0.35;  // Shares of a floor, and of all shops.
const vec2 FASCIA_TONE = vec2(0.02, 0.09), DECOR = vec2(0.75, 0.3);  // The least, and the range.

// The means that replace a window's parts once they are too small to see.
const float MEAN_FRAME = 0.16, MEAN_BLIND = 0.2, MEAN_DECOR = 0.9, MEAN_CEILING_LIGHT = 0.025;
const float MOST_HIDDEN = 0.7;     // Of a pane, by its reveal.
const float FRAMED_RECESS = 0.05;  // Metres. Glass that lies less deep has no frame.

const float ROOM_DAYLIGHT = 0.085, CEILING_LIGHT_GLOW = 3.5, BLIND_GLOW = 0.5;
const float REVEAL_TONE = 0.5, REVEAL_GLOW = 0.25, OVERHANG_SHADOW = 0.55, PENUMBRA = 0.05;
const float MULLION_SHARE = 0.05, MULLION_TONE = 0.25;
const vec2 SHEER_POLISH = vec2(0.72, 0.28);  // Of a spandrel, and what a pane adds.

// A bay of one floor, and the window in it. Lengths are metres along the wall and up.
struct Bay {
    vec2 at;         // From the middle of the pane.
    vec2 half_pane;
    vec2 blur;
    vec3 ray;        // The view: along the wall, up, and inward.
    vec3 along;
    float detail;    // 1 while frames and rooms can be made out, and 0 once only the grid can.
    float opening;   // The share of the pixel that is window.
    float column;    // The share that is window, or wall above or below one.
    bool is_shop;
    uint bits;
};

Bay find_bay(Surface s) {
    Bay bay;
    bay.along = vec3(s.normal.z, 0.0, -s.normal.x);
    bool is_wall = abs(s.normal.y) < 0.5;
    vec2 blur = vec2(length(vec2(dot(s.across, bay.along), dot(s.down, bay.along))),
                     length(vec2(s.across.y, s.down.y)));
    bay.blur = mix(vec2(s.blur), blur, bvec2(is_wall)) * FILTER_WIDTH + FINEST_BLUR;
    bay.ray = vec3(dot(s.view, bay.along), s.view.y, max(-dot(s.view, s.normal), MOST_GLANCING));
    bay.is_shop = has_flag(s.material, FACADE_SHOPS) && s.uv.y < 1.0;
    vec3 shape = mix(s.look.window, SHOP_WINDOW, bvec3(bay.is_shop));
    vec2 size = vec2(shape.x, shape.z - shape.y), middle = vec2(0.5, 0.5 * (shape.y + shape.z));
    vec2 cells = bay.blur / s.cell;
    bay.at = (fract(s.uv) - middle) * s.cell;
    bay.half_pane = 0.5 * size * s.cell;
    float glazed = float(!has_flag(s.material, FACADE_BLANK));
    bay.detail = s.closeness * glazed * saturate(DETAIL_RAMP.x - DETAIL_RAMP.y * max(cells.x, cells.y));
    bay.column = glazed * stripes(s.uv.x - middle.x, size.x, cells.x);
    bay.opening = bay.column * stripes(s.uv.y - middle.y, size.y, cells.y);
    bay.bits = hash_cell(ivec2(s.uv), s.seed + GOLDEN_RATIO);
    return bay;
}

float inside(vec2 at, vec2 half_size, vec2 blur) {
    return band(at.x, half_size.x, blur.x) * band(at.y, half_size.y, blur.y);
}

vec3 sign_colour(uint shop) {
    vec3 hue = abs(fract(random(shop, 0) * SIGN_HUES + vec3(0.0, 2.0, 1.0) / 3.0) * 6.0 - 3.0) - 1.0;
    return SIGN_GREY * (1.0 - SIGN_SATURATION) + clamp(hue, 0.0, 1.0) * SIGN_SATURATION;
}

// Masonry, with sills and lintels, the spandrels of a curtain wall, and the fascia of a shop.
vec3 wall_colour(inout Surface s, Bay bay, uint shop) {
    vec3 colour = masonry(s, bay.blur);
    bool is_trimmed = s.pattern == PATTERN_BRICK || s.pattern == PATTERN_STONE || s.pattern == PATTERN_PLASTER;
    float width = band(bay.at.x, bay.half_pane.x + TRIM_OVERHANG, bay.blur.x) * float(is_trimmed) * bay.detail;
    float trim = band(bay.at.y - 0.5 * (LINTEL - SILL), bay.half_pane.y + 0.5 * (LINTEL + SILL), bay.blur.y);
    float under_sill = band(bay.at.y + bay.half_pane.y + 1.5 * SILL, 0.5 * SILL, bay.blur.y);
    colour = mix(colour, TRIM_STONE * (1.0 - TRIM_TINT) + s.colour * (TRIM_PALENESS * TRIM_TINT), width * trim);
    // Some concrete and stone fronts have darker panels between their windows, which makes piers of the rest.
    float piers = float(s.pattern == PATTERN_CONCRETE || s.pattern == PATTERN_STONE)
                * float(random(s.seed, 3) < PIER_SHARE);
    colour *= mix(1.0 - PANEL_DARKNESS * piers * bay.column, SPANDREL_TONE, s.pattern == PATTERN_CURTAIN)
            * (1.0 - SILL_SHADOW * width * under_sill);
    float shop_front = float(bay.is_shop) * float(!has_flag(s.material, FACADE_BLANK))
                     * (1.0 - beyond(s.uv.y, SHOP_FRONT_TOP, bay.blur.y / s.cell.y));
    float fascia = s.closeness * shop_front * step(BARE_SHOPS, random(shop, 2));
    s.own_share *= (1.0 - width * trim) * (1.0 - fascia) * (1.0 - bay.opening);
    return mix(colour, FASCIA_TONE.x + sign_colour(shop) * (FASCIA_TONE.y * random(shop, 1)), fascia);
}

// The share of the opening in which the view ray reaches the glass, the frame's share of that, and where it lands.
struct Glazing {
    float reached, framed;
    vec2 at;
};

Glazing find_glazing(Surface s, Bay bay, float recess) {
    vec2 at = bay.at + bay.ray.xy * (recess / bay.ray.z);
    bool is_sash = s.pattern == PATTERN_BRICK || s.pattern == PATTERN_PLASTER || s.pattern == PATTERN_STONE;
    uint bars = s.look.bars * uint(!bay.is_shop) * uint(s.pattern != PATTERN_CURTAIN);
    is_sash = mix(is_sash, bars == BARS_CROSS, bars != BARS_USUAL);
    float clear = inside(at, bay.half_pane - (s.pattern == PATTERN_CURTAIN ? 0.0 : FRAME), bay.blur);
    float mullion = float(!bay.is_shop) * float(s.pattern != PATTERN_CURTAIN) * float(bars != BARS_NONE)
                  * band(at.x, 0.5 * FRAME, bay.blur.x);
    float transom = float(is_sash) * band(at.y - bay.half_pane.y * (bay.is_shop ? SHOP_TRANSOM : TRANSOM),
                                          0.5 * TRANSOM_BAR, bay.blur.y);
    float reached = saturate(inside(at, bay.half_pane, bay.blur) / max(bay.opening, 1e-3));
    float framed = 1.0 - saturate(clear / max(reached * bay.opening, 1e-3)) * (1.0 - mullion) * (1.0 - transom);
    vec2 mean_shift = min(abs(bay.ray.xy) * recess / (bay.ray.z * 2.0 * bay.half_pane), MOST_HIDDEN);
    return Glazing(mix((1.0 - mean_shift.x) * (1.0 - mean_shift.y), reached, bay.detail),
                   mix(recess > FRAMED_RECESS ? MEAN_FRAME : 0.0, framed, bay.detail), at);
}

// What shines out through the glass: daylight on the room, its lamps, and a blind before both.
vec3 behind_glass(Surface s, Bay bay, Glazing glazing, uint shop, out float blind) {
    Habits habits = habits_of(s.pattern, s.seed);
    float bays = bay.is_shop ? SHOP_BAYS : habits.bays;
    vec2 rooms = s.uv / vec2(bays, 1.0), size = s.cell * vec2(bays, 1.0);
    uint room = hash_cell(ivec2(rooms), s.seed + 1u);
    vec2 seen = look_into_room(fract(rooms) * size, bay.ray, size, max(bay.blur.x, bay.blur.y), room);
    seen = mix(vec2(MEAN_ROOM_TONE, MEAN_CEILING_LIGHT), seen, bay.detail);
    vec2 red_and_blue = mix(vec2(MEAN_DECOR), DECOR.x + DECOR.y * vec2(random(room, 0), random(room, 1)), bay.detail);
    vec3 decor = vec3(red_and_blue.x, 0.5 * (red_and_blue.x + red_and_blue.y), red_and_blue.y);

    float drawn = blind_drawn(bay.bits, s.pattern, bay.is_shop);
    blind = mix(MEAN_BLIND, beyond(glazing.at.y, bay.half_pane.y * (1.0 - 2.0 * drawn), bay.blur.y), bay.detail);

    vec3 lamps = room_light(s, bay.blur / s.cell, habits) * (WINDOW_GLOW * (WINDOW_BY_DAY + lamps_on));
    float open = mix(OPEN_SHOPS, step(random(scramble(shop), 0), OPEN_SHOPS), bay.detail);
    lamps = mix(lamps, SHOP_LIGHT * (open * SHOP_GLOW * (SHOP_BY_DAY + lamps_on)), bvec3(bay.is_shop));
    vec3 by_day = (daylight.skylight + daylight.bounce) * (ROOM_DAYLIGHT * s.sky);
    return decor * (seen.x * (1.0 - blind)) * (lamps + by_day)
         + lamps * mix(CEILING_LIGHT_GLOW * seen.y, BLIND_GLOW, blind);
}

Finish facade_finish(inout Surface s) {
    Bay bay = find_bay(s);
    bool is_curtain = s.pattern == PATTERN_CURTAIN, is_glassy = is_curtain || s.pattern == PATTERN_RIBBON;
    uint shop = hash_cell(ivec2(s.uv.x / SHOP_BAYS, 0), s.seed);
    vec3 wall = wall_colour(s, bay, shop);
    Glazing glazing = find_glazing(s, bay, is_curtain ? SHEER_RECESS : RECESS);
    float blind;
    vec3 inner = behind_glass(s, bay, glazing, shop, blind);

    float glass = bay.opening * glazing.reached * (1.0 - glazing.framed);
    vec3 frame = !bay.is_shop && !is_glassy && random(s.seed, 2) < PALE_FRAMES ? PALE_FRAME : DARK_FRAME;
    vec3 pane = mix(blind_colour(s.pattern) * blind, set_colour(s.look.frame_colour, frame), glazing.framed);
    // The wall above a recessed pane keeps the sun off its top.
    float overhang = RECESS * daylight.key.y / max(dot(daylight.key, s.normal), 0.1);
    pane *= 1.0 - OVERHANG_SHADOW * bay.detail
                * beyond(glazing.at.y, bay.half_pane.y - overhang, bay.blur.y + PENUMBRA);
    Finish finish = matte(s, mix(wall, mix(wall * REVEAL_TONE, pane, glazing.reached), bay.opening));
    finish.emission = inner * (glass + REVEAL_GLOW * bay.opening * (1.0 - glazing.reached) * lamps_on);

    // A curtain wall is glass all over but for its mullions.
    float mullions = stripes(s.uv.x, MULLION_SHARE, bay.blur.x / s.cell.x);
    bool is_sheer = is_curtain && !bay.is_shop;
    finish.polished = mix(glass, (1.0 - mullions) * (SHEER_POLISH.x + SHEER_POLISH.y * bay.opening), is_sheer);
    finish.albedo += mix(vec3(float(is_sheer) * mullions * MULLION_TONE * random(s.seed, 3)),
                         float(is_sheer) * mullions * colour_of(s.look.frame_colour), bvec3(s.look.frame_colour != 0u));
    s.own_share *= float(!is_sheer);
    finish.mirror = glass_mirror(s, bay.is_shop);
    finish.roughness = GLASS_ROUGHNESS;
    finish.normal = glass_normal(s.normal, bay.bits, bay.detail * finish.polished);
    return finish;
}
