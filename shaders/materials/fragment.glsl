// A material of the table at a fragment, from what materials/vertex.glsl passes on.
#include "materials/sampling.glsl"

layout(constant_id = 21) const bool CUTS_OUT = false;  // Without `discard`, depth can be written before shading.
layout(constant_id = 31) const float SAMPLE_WIDTH = 1.0;  // As `lens.sample_width`.

layout(location = 4) in vec2 own_uv;
layout(location = 5) in vec4 own_tint;
layout(location = 6) in vec3 own_position;
layout(location = 7) flat in uint own_material;

const float CURVATURE_BLUR = 0.25, MOST_CURVATURE_BLUR = 0.1;

// Derivatives are taken before any fragment is discarded.
Material row = row_of(own_material);
float filter_width = CUTS_OUT ? 1.0 : SAMPLE_WIDTH;  // Holes decide labels, which are the same in a still.
Footprint footprint = Footprint(own_uv, dFdx(own_uv) * filter_width, dFdy(own_uv) * filter_width);
vec3 step_across = dFdx(own_position), step_down = dFdy(own_position);

// Linear, with alpha, but without the row's own factors.
vec4 painted() {
    return colour_texel(row, footprint) * own_tint;
}

// The back of a two-sided triangle is another triangle with the same vertices, so its normals point away.
// Curvature within the pixel widens highlights, which would otherwise sparkle (Kaplanyan et al. 2016).
MaterialSample sample_fragment(vec3 paint, vec3 normal) {
    normal = normalize(normal);
    vec3 bend_across = dFdx(normal), bend_down = dFdy(normal);
    vec3 colour = paint * decode_srgb(srgb_of(row.colour));
    MaterialSample m = sample_material(row, colour, footprint, normal, step_across, step_down);
    bool is_back = dot(cross(step_down, step_across), normal) < 0.0 == gl_FrontFacing;
    m.normal *= is_back && row.two_sided != 0u ? -1.0 : 1.0;
    float variance = CURVATURE_BLUR * (dot(bend_across, bend_across) + dot(bend_down, bend_down));
    m.roughness = roughened(m.roughness, min(variance, MOST_CURVATURE_BLUR));
    return m;
}
