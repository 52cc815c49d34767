// Interprets a list of terms, as world/terrain/evaluation.py does, at four points at once.
#include "generated/terms.glsl"

struct Points {
    vec4 x, y, z;
};

vec4 ease(vec4 share) {
    return share * share * (3.0 - 2.0 * share);
}

vec4 projected(Points p, vec3 axis) {
    return p.x * axis.x + p.y * axis.y + p.z * axis.z;
}

Points from_centre(Term term, Points p) {
    return Points(p.x - term.centre.x, p.y - term.centre.y, p.z - term.centre.z);
}

vec4 with_shape(Term term, Points p, vec4 value) {
    vec4 x = abs(projected(p, term.along)) - term.extent.x, y = abs(projected(p, term.up)) - term.extent.y;
    vec4 z = abs(projected(p, cross(term.along, term.up))) - term.extent.z;
    vec4 inside = min(max(max(x, y), z), 0.0);
    Points outside = Points(max(x, 0.0), max(y, 0.0), max(z, 0.0));
    vec4 depth = term.radius - inside - sqrt(outside.x * outside.x + outside.y * outside.y + outside.z * outside.z);
    depth = mix(depth, -p.y, bvec4(term.variant != 0u));
    vec4 overlap = max(term.blend - abs(term.weight * value - depth), 0.0);
    return term.weight * (max(term.weight * value, depth) + overlap * overlap * (0.25 / term.blend));
}

vec4 lattice_value(uvec4 bits) {
    return vec4(ivec4((bits ^ bits >> 15) * MIXER));
}

vec4 across_cell(uvec4 bits, vec4 x, vec4 z) {
    return mix(mix(lattice_value(bits), lattice_value(bits + STRIDE_X), x),
               mix(lattice_value(bits + STRIDE_Z), lattice_value(bits + (STRIDE_X + STRIDE_Z)), x), z);
}

vec4 displacement(Term term, Points p, const bool is_solid) {
    vec4 x = p.x * term.along.x + p.z * term.along.y, z = p.z * term.along.x - p.x * term.along.y;
    vec4 y = is_solid ? p.y * term.along.z : vec4(0.0);
    uvec4 bits = term.seed + uvec4(ivec4(floor(x))) * STRIDE_X + uvec4(ivec4(floor(z))) * STRIDE_Z
               + uvec4(ivec4(floor(y))) * STRIDE_Y;
    x = ease(fract(x));
    z = ease(fract(z));
    vec4 noise = across_cell(bits, x, z);
    if (is_solid) noise = mix(noise, across_cell(bits + STRIDE_Y, x, z), ease(fract(y)));
    noise *= exp2(-31.0);
    vec4 ridge = 1.0 - abs(noise), distance = sqrt(p.x * p.x + p.z * p.z);
    vec4 within = min(distance - term.extent.x, term.extent.y - distance) * (1.0 / term.extent.z);
    return term.weight * mix(noise, ridge * ridge, bvec4(term.variant != 0u)) * ease(clamp(within, 0.0, 1.0));
}

// A loop for each kind, tested at its end: lavapipe would run every side of a branch for every term.
#define RUN(wanted, action) if (term.kind == wanted) do { action; term = term_at(++at); } while (term.kind == wanted)

// Solid noise is left out where no later term can bring a value within `needed` metres of zero.
vec4 field(uint at, Points p, float needed) {
    vec4 value = vec4(-FAR), earlier = value;
    Term term = term_at(at);
    do {
        RUN(TERM_SHAPE, value = with_shape(term, from_centre(term, p), value));
        RUN(TERM_FLAT_NOISE, value += displacement(term, from_centre(term, p), false));
        RUN(TERM_SOLID_NOISE, value += displacement(term, from_centre(term, p), true);
            if (all(greaterThan(abs(value), vec4(term.blend + needed)))) at += term.skipped);
        RUN(TERM_NEXT_SOLID, earlier = max(earlier, value); value = vec4(-FAR));
    } while (term.kind != TERM_END);
    return max(earlier, value);
}
