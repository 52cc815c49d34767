// What is painted and worn on a carriageway or a car park.
#include "generated/roads.glsl"
#include "generated/signals.glsl"
#include "shading/lighting.glsl"

const float LINE_WIDTH = 0.14, STOP_WIDTH = 0.4, DOUBLE_LINE_GAP = 0.15;
const float DASH_PITCH = 8.0, DASH_SHARE = 0.38, SOLID_APPROACH = 17.0;
const float ZEBRA_PITCH = 1.1, GUTTER = 0.4;
const float COVER_PITCH = 37.0, COVER_RADIUS = 0.38;
const vec3 WHITE_PAINT = vec3(0.66, 0.65, 0.61), YELLOW_PAINT = vec3(0.66, 0.43, 0.05);
const float COVER_LANE = 0.45;  // Lanes from the middle of the road to its manhole covers.
const float TRACK_POLISH = 0.17, GUTTER_DIRT = 0.3, COVER_DARKNESS = 0.45;
const float FRESHNESS = 0.85, PAINT_WEAR = 0.6, BAY_PAINT = 0.8;

// `wear` is noise about zero. The carriageway is one quad, with u along it and v from its right kerb to its left.
vec3 carriageway(Surface s, vec3 asphalt, float wear) {
    vec2 blur = s.uv_blur;
    float along = s.uv.x * s.cell.x, right = (0.5 - s.uv.y) * s.cell.y;
    float side = abs(right), half_width = 0.5 * s.cell.y, lane = side / LANE_WIDTH;
    float from_end = min(along, s.cell.x - along);
    float ahead = right > 0.0 ? s.cell.x - along : along;  // To the junction that this side drives towards.
    float driven = LANE_WIDTH * floor(half_width / LANE_WIDTH + 0.1);
    float in_town = float(half_width > LANE_WIDTH + 0.5 * PARKING_WIDTH);
    float is_avenue = float(s.pattern == PATTERN_AVENUE);
    float between = beyond(from_end, STOP_LINE, blur.x), in_lanes = band(right, driven - 2.0 * LINE_WIDTH, blur.y);

    float dashes = stripes(along / DASH_PITCH, DASH_SHARE, blur.x / DASH_PITCH);
    float dividers = stripes(lane, LINE_WIDTH / LANE_WIDTH, blur.y / LANE_WIDTH) * in_lanes;
    dividers *= side < 0.5 * LANE_WIDTH ? (1.0 - is_avenue) * dashes : max(dashes, float(ahead < SOLID_APPROACH));
    float edges = band(side - driven, 0.4 * LINE_WIDTH, blur.y) * in_town;
    float stop = band(ahead - STOP_LINE, 0.5 * STOP_WIDTH, blur.x) * band(right, driven, blur.y);
    float zebra = stripes(right / ZEBRA_PITCH, 0.5, blur.y / ZEBRA_PITCH) * band(right, half_width - GUTTER, blur.y)
                * band(from_end - CROSSING_MIDDLE, 0.5 * CROSSING_DEPTH, blur.x);
    float white = max(between * (dividers + edges), in_town * (stop + zebra));
    float yellow = is_avenue * between * band(side - DOUBLE_LINE_GAP, 0.45 * LINE_WIDTH, blur.y);

    // Tyres polish two tracks in each lane and oil darkens its middle. Both fade before the junction's plain asphalt.
    float tracks = (0.5 - 4.0 * abs(abs(fract(lane) - 0.5) - 0.25)) * in_lanes * resolved(blur.y);
    float gutter = beyond(side, half_width - GUTTER, blur.y + GUTTER);
    vec2 from_cover = vec2((fract(along / COVER_PITCH + random(s.seed, 1)) - 0.5) * COVER_PITCH,
                           right - COVER_LANE * LANE_WIDTH);
    float cover = band(from_cover.x, sqrt(saturate(COVER_RADIUS * COVER_RADIUS - from_cover.y * from_cover.y)), blur.x);
    asphalt *= 1.0 + s.closeness * saturate(from_end / STOP_LINE)
         * (TRACK_POLISH * tracks - GUTTER_DIRT * gutter - COVER_DARKNESS * cover * between);

    float fresh = s.closeness * saturate(FRESHNESS + PAINT_WEAR * wear);
    return mix(mix(asphalt, WHITE_PAINT, saturate(white) * fresh), YELLOW_PAINT, yellow * fresh);
}

// Rows run along u: bays, an aisle, bays, and so again.
vec3 car_park(Surface s, vec2 metres, vec3 asphalt) {
    const float PERIOD = 2.0 * BAY_DEPTH + AISLE;
    float lines = stripes(metres.x / BAY_WIDTH, LINE_WIDTH / BAY_WIDTH, s.uv_blur.x / BAY_WIDTH)
                * stripes(metres.y / PERIOD, 2.0 * BAY_DEPTH / PERIOD, s.uv_blur.y / PERIOD);
    return mix(asphalt, WHITE_PAINT, BAY_PAINT * lines * s.closeness);
}
