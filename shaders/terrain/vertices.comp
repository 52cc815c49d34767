// A thread for each crossed edge: its vertex, with the share of the sky that reaches it as its u.
#include "terrain/totals.glsl"
#include "marching/edge.glsl"
#include "terrain/field.glsl"

layout(constant_id = 0) const bool SHADED = true;  // Otherwise it is open country, all of one level.

writeonly buffer Vertices { Vertex vertices[]; };
buffer Reaches { uint reaches[]; };  // REACH records.

// A skirt: outside its chunk a mesh sinks this many cells into the solid. That hides it under a neighbour, and closes
// the gap where one of another level lies lower.
const float DIVE = 2.0;
const float SHALLOW_DIVE = 0.02;  // Enough where all chunks are of one level.
const uint SHADE_STEPS = 3u;
const float SHADE_RATIO = 0.36;
const float CONE = 0.3;  // A direction is half hidden at a surface, and clear this share of its length away.
const float LIFT = 0.8;  // Metres: the shading field lacks fine noise, so rays start above the surface.

// How clear four directions are, which lean from the normal by `lean` and lie a quarter turn apart.
vec4 clearness(Brick brick, vec3 point, vec3 normal, vec3 lean) {
    vec3 side = cross(normal, lean), up = normal * sqrt(1.0 - dot(lean, lean));
    mat3x4 ways = transpose(mat4x3(up + lean, up + side, up - lean, up - side));
    vec4 clear = vec4(1.0);
    float reach = max(SHADE_REACH, SHADE_CELLS * brick.cell);
    [[dont_unroll]] for (uint at = 0u; at < SHADE_STEPS; at++, reach *= SHADE_RATIO) {
        Points ahead = Points(point.x + ways[0] * reach, point.y + ways[1] * reach, point.z + ways[2] * reach);
        clear = min(clear, 0.5 - field(brick.first_shade_term, ahead, CONE * reach) * (0.5 / (CONE * reach)));
    }
    return max(clear, 0.0);
}

float openness(Brick brick, vec3 point, vec3 normal) {
    const vec2 LEANS = vec2(0.5, 0.9);
    const vec3 ASKEW = normalize(vec3(0.6, -0.7, 0.3));  // No common surface faces this way.
    vec3 across = normalize(cross(normal, ASKEW) + 1e-6);
    float sum = 0.0;
    [[dont_unroll]] for (int ring = 0; ring < 2; ring++) {
        vec3 lean = ring == 0 ? across * LEANS.x : normalize(across + cross(normal, across)) * LEANS.y;
        sum += dot(clearness(brick, point + normal * LIFT, normal, lean), vec4(0.125));
    }
    return sum;
}

// How many cells the skirt sinks. It stops where the solid is deepest, so as not to come out of a thin one.
float dive(Brick brick, vec3 point, vec3 normal) {
    const vec4 DEPTHS = DIVE * vec4(0.1, 0.3, 0.6, 1.0);
    vec4 metres = DEPTHS * brick.cell;
    vec4 values = field(brick.first_term, Points(point.x - normal.x * metres, point.y - normal.y * metres,
                                                 point.z - normal.z * metres), FAR);
    bvec3 deepens = greaterThan(values.yzw, values.xyz);
    return !deepens.x ? DEPTHS.x : !deepens.y ? DEPTHS.y : !deepens.z ? DEPTHS.z : DEPTHS.w;
}

// `share` goes from 0 to 1 across the brick's box.
void enclose(uint brick, vec3 share) {
    uvec3 from_low = uvec3(ivec3(ceil(share * REACH_STEPS))), from_high = uint(REACH_STEPS) + 1u - from_low;
    [[unroll]] for (uint axis = 0u; axis < 3u; axis++) {
        atomicMax(reaches[6u * brick + axis], from_low[axis]);
        atomicMax(reaches[6u * brick + 3u + axis], from_high[axis]);
    }
}

void main() {
    uint number = thread_number();
    if (number >= totals().x) return;
    Crossing crossing = find_crossing(number);
    Brick brick = brick_at(crossing.start.x / BRICK_PLANES);
    vec3 at = (vec3(ivec3(crossing.start % BRICK_PLANES) - 1) + crossing.along * crossing.share).yzx;
    vec3 normal = normalize(crossing.downhill.yzx), beyond = max(-at, at - float(CHUNK_CELLS));
    vec3 point = brick.corner + at * brick.cell;
    float sky = SHADED ? openness(brick, point, normal) : 1.0;
    float depth = SHADED ? dive(brick, point, normal) : SHALLOW_DIVE;
    at -= normal * (depth * max(max(beyond.x, beyond.y), max(beyond.z, 0.0)));

    vec3 share = (at + float(MARGIN_CELLS)) / float(CHUNK_CELLS + 2u * MARGIN_CELLS);
    enclose(crossing.start.x / BRICK_PLANES, share);
    vec3 position = share - vec3(0.5, 0.0, 0.5);
    uvec2 packed_normal = uvec2(packHalf2x16(normal.xy), packHalf2x16(vec2(normal.z, 0.0)));
    vertices[room.first_vertex + number] =
        Vertex(position, uvec2(0u), packed_normal, vec2(sky, 0.0), packHalf2x16(vec2(1.0)), brick.material);
}
