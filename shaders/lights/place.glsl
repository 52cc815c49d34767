// Where in which room a pixel is. Vectors are in the building's frame, with y from the floor.
#include "lights/clusters.glsl"

const float INTO_ROOM = 0.03;  // Metres along the normal, so that a wall belongs to the room that it faces.

struct Place {
    vec2 axis;
    vec3 at, normal;
    vec3 view;      // Unit, away from the eye.
    vec3 eye;
    Storey storey;
    int cell_number;
    Cell cell;
    vec4 weights;   // Of the cell's corners.
};

vec3 unturn(vec2 axis, vec3 world) {
    return vec3(dot(axis, world.xz), world.y, axis.x * world.z - axis.y * world.x);
}

// `position` is from the eye, along the world's axes.
Place find_place(uint building_number, vec3 position, vec3 normal, vec3 view) {
    Building building = building_at(building_number & MOST_BUILDINGS - 1u);
    vec2 from_origin = mod(lens.eye_in_tile - building.origin + 0.5 * TILE, TILE) - 0.5 * TILE;
    // That is exact but wraps, and a hall may be wider than a tile.
    from_origin += TILE * round((lens.eye.xz - building.tile * TILE - building.origin - from_origin) / TILE);
    Place p;
    p.axis = building.axis;
    p.normal = unturn(building.axis, normal);
    p.view = unturn(building.axis, view);
    p.eye = unturn(building.axis, vec3(from_origin.x, lens.eye.y - (building.base - lens.level), from_origin.y));
    // Floors count from a little under their finish, since rounding can put a floor's own pixels there.
    float storeys = (p.eye.y + position.y + INTO_ROOM * (1.0 + normal.y)) / max(building.floor_height, 1.0);
    int number = clamp(int(floor(storeys)), max(-1, -building.ground_storey), building.top_floor);
    p.eye.y -= float(number) * building.floor_height;
    p.at = p.eye + unturn(building.axis, position);
    p.storey = storey_at(building.ground_storey + number);
    p.cell_number = cell_number(p.storey, p.at.xz + p.normal.xz * INTO_ROOM);
    p.cell = cell_at(p.storey.first_cell + p.cell_number);
    vec4 rect = cell_rect(p.storey, p.cell);
    vec2 onward = clamp((p.at.xz - rect.xy) / rect.zw, 0.0, 1.0), back = 1.0 - onward;
    p.weights = vec4(back.x, onward.x, back.x, onward.x) * vec4(back.yy, onward.yy);
    return p;
}

// One of the cell's fields, from 0 to 1, interpolated between its corners.
float between_corners(Place p, uint word) {
    return dot(bytes_of(word), p.weights);
}

// How far the eye is from the storey's box: level, and up or down.
vec2 eye_outside(Place p) {
    vec2 half_size = vec2(p.storey.steps) * (0.5 * STEP);
    vec2 beside = max(abs(p.eye.xz - p.storey.low - half_size) - half_size, 0.0);
    return vec2(length(beside), max(max(-p.eye.y, p.eye.y - p.storey.height), 0.0));
}
