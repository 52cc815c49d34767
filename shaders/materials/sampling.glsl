// A row of the MaterialTable at a point of a surface, with its textures.
#include "common/material_table.glsl"
#include "common/srgb.glsl"
#include "materials/brdf.glsl"
#include "materials/textures.glsl"

layout(constant_id = 20) const uint TEXTURE_SLOTS = 0u;  // A bit for each Slot that any material uses.

bool uses(uint slot) {
    return (TEXTURE_SLOTS & slot) != 0u;
}

// Linear, with alpha.
vec4 colour_texel(Material row, Footprint at) {
    return uses(SLOT_COLOUR) ? sample_texture(colour_atlas, row.colour_texture, at) : vec4(1.0);
}

vec3 unit_or_zero(vec3 vector) {
    return vector * inversesqrt(max(dot(vector, vector), 1e-30));
}

// The normal as its texture bends it, and the roughness that the bumps within the pixel add.
// The tangents are the gradients of u and v (Schueler 2013). `across` and `down` are one pixel's steps in space.
vec4 bent_normal(Material row, Footprint at, vec3 normal, vec3 across, vec3 down) {
    vec4 texel = sample_texture(data_atlas, row.normal_texture, at);
    at = in_picture(texture_record_at(row.normal_texture), at);
    mat2x3 duals = mat2x3(cross(down, normal), cross(normal, across)) * sign(dot(cross(across, down), normal));
    vec3 right = unit_or_zero(duals * vec2(at.across.x, at.down.x));
    vec3 up = -unit_or_zero(duals * vec2(at.across.y, at.down.y));
    vec3 bent = (2.0 * texel.xyz - 1.0) * vec3(row.normal_scale, row.normal_scale, 1.0);
    return vec4(normalize(right * bent.x + up * bent.y + normal * max(bent.z, 0.01)),
                (1.0 - texel.a) * sqrt(abs(row.normal_scale)));
}

// Slopes' variances add, and go as the fourth power of roughness.
float roughened(float roughness, float variance) {
    roughness *= roughness;
    return sqrt(sqrt(min(roughness * roughness + variance, 1.0)));
}

// `colour` is the final one, since what calls this has already looked at `colour_texel`.
MaterialSample sample_material(Material row, vec3 colour, Footprint at, vec3 normal, vec3 across, vec3 down) {
    MaterialSample m = MaterialSample(colour, normal, colour_of(row.emission_colour), row.emission, row.metallic,
                                      row.roughness, 1.0, row.clear_coat, row.clear_coat_roughness, row.translucency);
    if (uses(SLOT_EMISSION)) m.emission *= sample_texture(colour_atlas, row.emission_texture, at).rgb;
    if (uses(SLOT_ROUGHNESS)) {
        vec4 texel = sample_texture(data_atlas, row.roughness_texture, at);
        m.roughness *= texel.g;
        m.metallic *= texel.b;
    }
    if (uses(SLOT_OCCLUSION)) {
        m.occlusion = mix(1.0, sample_texture(data_atlas, row.occlusion_texture, at).r, row.occlusion_strength);
    }
    if (uses(SLOT_NORMAL)) {
        vec4 bent = bent_normal(row, at, normal, across, down);
        m.normal = bent.xyz;
        m.roughness = roughened(m.roughness, bent.w * bent.w * bent.w * bent.w);
    }
    return m;
}
