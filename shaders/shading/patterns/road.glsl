// What is painted and worn on a carriageway or a car park.
#include "generated/roads.glsl"
#include "generated/signals.glsl"
#include "shading/lighting.glsl"

const float LINE_WIDTH = 0.14, STOP_WIDTH = 0.4, DOUBLE_LINE_GAP = 0.15;
const float DASH_PITCH = 8.0, MOTORWAY_DASH_PITCH = 12.0, DASH_SHARE = 0.38, SOLID_APPROACH = 17.0;
const float ZEBRA_PITCH = 1.1, GUTTER = 0.4;
const float OPEN_PITCH = 2.0;  // Of the edge line where a slip road joins.
const vec2 TOOTH = vec2(0.7, 0.64);  // The length and the pitch of the triangles of a give-way line.
const float COVER_PITCH = 37.0, COVER_RADIUS = 0.38;
const vec3 WHITE_PAINT = vec3(0.66, 0.65, 0.61), YELLOW_PAINT = vec3(0.66, 0.43, 0.05);
const float COVER_ASIDE = 1.44;  // From the middle of the road to its manhole covers.
const float TRACK_POLISH = 0.17, GUTTER_DIRT = 0.3, COVER_DARKNESS = 0.45;
const float FRESHNESS = 0.85, PAINT_WEAR = 0.6, BAY_PAINT = 0.8;

// 1 if a carriageway has one of these Markings, and otherwise 0. `second` picks that of its end, or of its right side.
float marked(Surface s, uint marking, bool second) {
    return float((s.material & (second ? marking << 1 : marking)) != 0u);
}

// A shape that is `half_width` wide at its base and comes to a point `reach` ahead of that.
float wedge(vec2 at, float reach, float half_width, vec2 blur) {
    return band(at.y, half_width * saturate(1.0 - at.x / reach), blur.y) * beyond(at.x, 0.0, blur.x);
}

// `wear` is noise about zero. The carriageway is one quad, with u along it and v from its right kerb to its left.
// Its material holds its lanes and markings, as `world/roads/markings.py` packs them.
vec3 carriageway(Surface s, vec3 asphalt, float wear) {
    vec2 blur = s.uv_blur;
    vec2 lanes = vec2(ivec2(s.material, s.material >> LANE_BITS) & (1 << LANE_BITS) - 1);  // Forwards and back.
    float margin = MARGIN_STEP * float(int(s.material >> 2 * LANE_BITS) & (1 << MARGIN_BITS) - 1);
    float along = s.uv.x * s.cell.x, right = (0.5 - s.uv.y) * s.cell.y;
    float side = abs(right), half_width = 0.5 * s.cell.y, driven = half_width - margin;
    float lane_width = 2.0 * driven / (lanes.x + lanes.y);
    // From the line beside oncoming traffic, towards the kerb of the lanes that go forwards.
    float aside = right * (1.0 - 2.0 * marked(s, MARKING_KEEP_LEFT, false)) + driven - lanes.y * lane_width;
    float lane = abs(aside) / lane_width;
    bool forwards = aside > 0.0, near_end = s.uv.x > 0.5;
    float from_end = min(along, s.cell.x - along);
    float ahead = forwards ? s.cell.x - along : along;  // To the junction that this lane leads to.
    float is_motorway = marked(s, MARKING_MOTORWAY, false), stops = marked(s, MARKING_STOP, forwards);
    float between = max(beyond(from_end, STOP_LINE, blur.x), 1.0 - marked(s, MARKING_STOP | MARKING_CROSSING, near_end));
    float in_lanes = band(right, driven - 2.0 * LINE_WIDTH, blur.y);

    // A whole number of dashes, so that they run on from one quad to the next.
    float count = max(roundEven(s.cell.x / mix(DASH_PITCH, MOTORWAY_DASH_PITCH, is_motorway)), 1.0);
    float dashes = stripes(s.uv.x * count, DASH_SHARE, blur.x * count / s.cell.x);
    dashes *= step(DASH_SHARE * DASH_PITCH, s.cell.x);  // A shorter quad would have mere specks.
    float lines = stripes(lane, LINE_WIDTH / lane_width, blur.y / lane_width) * in_lanes;
    float double_line = band(abs(aside) - DOUBLE_LINE_GAP, 0.45 * LINE_WIDTH, blur.y);
    float is_double = float(lanes.y > 0.0 && lanes.x + lanes.y > 2.0);
    lines = lane < 0.5 ? mix(lines * dashes, double_line, is_double)
                       : lines * max(dashes, stops * float(ahead < SOLID_APPROACH));
    float edges = band(side - driven, mix(0.4, 0.8, is_motorway) * LINE_WIDTH, blur.y);
    edges *= max(is_motorway, float(margin > 0.5 * PARKING_WIDTH));
    float paint = 0.0;
    if (from_end < STOP_LINE + STOP_WIDTH + blur.x) {
        float zebra = stripes(right / ZEBRA_PITCH, 0.5, blur.y / ZEBRA_PITCH);
        zebra *= band(right, half_width - GUTTER, blur.y);
        zebra *= band(from_end - CROSSING_MIDDLE, 0.5 * CROSSING_DEPTH, blur.x) * marked(s, MARKING_CROSSING, near_end);
        paint = zebra + stops * band(ahead - STOP_LINE, 0.5 * STOP_WIDTH, blur.x) * band(right, driven, blur.y);
    }
    if ((s.material & (MARKING_UNDIVIDED | 3u * MARKING_GIVE_WAY | 3u * MARKING_OPEN)) != 0u) {  // Only maps have these.
        vec2 in_tooth = vec2(ahead - LINE_WIDTH, (fract(aside / TOOTH.y) - 0.5) * TOOTH.y);
        lines += marked(s, MARKING_UNDIVIDED, false) * band(aside - DOUBLE_LINE_GAP, 0.45 * LINE_WIDTH, blur.y);
        paint += band(right, driven, blur.y) * marked(s, MARKING_GIVE_WAY, forwards)
               * wedge(in_tooth, TOOTH.x, 0.42 * TOOTH.y, blur);
        edges *= mix(1.0, stripes(along / OPEN_PITCH, 0.5, blur.x / OPEN_PITCH), marked(s, MARKING_OPEN, right > 0.0));
    }
    paint += between * (lines + edges);
    bool has_centre = lanes.y > 0.0 || (s.material & (MARKING_MOTORWAY | MARKING_UNDIVIDED)) != 0u;
    float is_centre = float(lane < 0.25 && has_centre && between * (lines + edges) > 0.5 * paint);
    float yellow = marked(s, MARKING_YELLOW, false) * is_centre;

    // Tyres polish two tracks in each lane and oil darkens its middle. Both fade before a junction's plain asphalt.
    float tracks = (0.5 - 4.0 * abs(abs(fract(lane) - 0.5) - 0.25)) * in_lanes * resolved(blur.y);
    float gutter = beyond(side, half_width - GUTTER, blur.y + GUTTER);
    float cover = 0.0, across_cover = COVER_RADIUS * COVER_RADIUS - (right - COVER_ASIDE) * (right - COVER_ASIDE);
    if (across_cover > 0.0 && from_end > STOP_LINE && is_motorway == 0.0) {
        cover = band((fract(along / COVER_PITCH + random(s.seed, 1)) - 0.5) * COVER_PITCH, sqrt(across_cover), blur.x);
    }
    asphalt *= 1.0 + s.closeness * saturate(from_end / STOP_LINE + marked(s, MARKING_RUNS_ON, near_end))
         * (TRACK_POLISH * tracks - GUTTER_DIRT * gutter - COVER_DARKNESS * cover);

    float fresh = s.closeness * saturate(FRESHNESS + PAINT_WEAR * wear);
    return mix(asphalt, mix(WHITE_PAINT, YELLOW_PAINT, yellow), saturate(paint) * fresh);
}

// Rows run along u: bays, an aisle, bays, and so again.
vec3 car_park(Surface s, vec2 metres, vec3 asphalt) {
    const float PERIOD = 2.0 * BAY_DEPTH + AISLE;
    float lines = stripes(metres.x / BAY_WIDTH, LINE_WIDTH / BAY_WIDTH, s.uv_blur.x / BAY_WIDTH)
                * stripes(metres.y / PERIOD, 2.0 * BAY_DEPTH / PERIOD, s.uv_blur.y / PERIOD);
    return mix(asphalt, WHITE_PAINT, BAY_PAINT * lines * s.closeness);
}
