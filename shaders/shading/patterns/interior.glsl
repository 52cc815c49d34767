// Carpet, boards, tiles, panels, wood and cloth. Patterns are laid out in the building's own frame.
#include "common/filtering.glsl"
#include "common/material.glsl"

struct Texture {
    vec2 unit;         // Metres: one board, tile or panel.
    float stagger;     // How far rows are shifted against each other at random, in units.
    float joint;       // Metres.
    float joint_tone;  // Against the units'.
    float variety;     // Between units.
    vec2 grain;        // Metres: the size of the fine noise each way.
    float contrast;    // Of that noise.
    float gloss;       // 0 to 1.
};

struct Covering {
    vec3 albedo;  // Before its pattern.
    Texture laid;
    float metal;  // 1 where reflections take the surface's colour.
};

const Texture PLAIN = Texture(vec2(1.0), 0.0, 0.0, 1.0, 0.0, vec2(0.6), 0.03, 0.1);
const float METAL_GLOSS = 0.55, GLAZE_GLOSS = 0.9;
const float ROW_SHIFT = 0.382;  // The golden section, so that no near rows' joints line up.

Texture texture_of(uint pattern, bool lies_flat) {
    Texture found = PLAIN;
    if (pattern == PATTERN_CARPET) found = Texture(vec2(0.5), 0.0, 0.004, 0.85, 0.09, vec2(0.014), 0.42, 0.0);
    if (pattern == PATTERN_FLOORBOARDS) {
        found = Texture(vec2(1.5, 0.13), 1.0, 0.004, 0.4, 0.34, vec2(0.5, 0.014), 0.3, 0.5);
    }
    if (pattern == PATTERN_TILES) {
        found = Texture(lies_flat ? vec2(0.6) : vec2(0.3, 0.15), 0.0, 0.006, 0.6, 0.08, vec2(0.16), 0.08, 0.75);
    }
    if (pattern == PATTERN_CEILING_PANELS) found = Texture(vec2(0.6), 0.0, 0.022, 0.74, 0.035, vec2(0.012), 0.1, 0.0);
    if (pattern == PATTERN_WOOD) found = Texture(vec2(4.0, 0.11), 0.0, 0.0, 1.0, 0.1, vec2(0.4, 0.011), 0.26, 0.42);
    if (pattern == PATTERN_FABRIC) found = Texture(vec2(1.0), 0.0, 0.0, 1.0, 0.0, vec2(0.008), 0.3, 0.0);
    if (pattern == PATTERN_METAL) found.gloss = METAL_GLOSS;
    bool is_glazed = pattern == PATTERN_CERAMIC || pattern == PATTERN_GLOSS || pattern == PATTERN_GLASS;
    if (is_glazed || pattern == PATTERN_SCREEN || pattern == PATTERN_MIRROR) found.gloss = GLAZE_GLOSS;
    return found;
}

bool is_level(vec3 normal) {
    return abs(normal.y) > 0.7;
}

Covering covering(uint material, vec3 normal) {
    uint pattern = pattern_of(material);
    float metal = pattern == PATTERN_MIRROR ? 1.0 : pattern == PATTERN_METAL ? 0.5 : 0.0;
    Texture laid = texture_of(pattern, is_level(normal));
#ifdef TABLE
    laid.contrast *= float(pattern != PATTERN_TABLE);
#endif
    return Covering(colour_of(material), laid, metal);
}

// The two of a vector's parts that a pattern is laid out by. Both vectors are in the building's frame.
vec2 along_surface(vec3 vector, vec3 normal) {
    return is_level(normal) ? vector.xz : abs(normal.x) > abs(normal.z) ? vector.zy : vector.xy;
}

// The factors on a covering's albedo and on its gloss. `spread` is the pixel's extent, in metres like `across`.
vec2 tone_and_polish(Texture laid, vec2 across, vec2 spread) {
    vec2 units = across / laid.unit, unit_blur = spread / laid.unit, width = laid.joint / laid.unit;
    units.x += laid.stagger * fract(floor(units.y) * ROW_SHIFT);
    float joints = max(stripes(units.x, width.x, unit_blur.x), stripes(units.y, width.y, unit_blur.y));
    uint piece = hash_cell(ivec2(floor(units)), 0u);
    float own = (random(piece, 3) - 0.5) * resolved(max(unit_blur.x, unit_blur.y));
    vec2 grain_blur = spread / laid.grain;
    float grain = value_noise(across / laid.grain, laid.variety > 0.0 ? piece : 0u) - 0.5;
    float tone = 1.0 + laid.variety * own
               + laid.contrast * grain * resolved(NOISE_BLUR * max(grain_blur.x, grain_blur.y));
    return vec2(mix(tone, laid.joint_tone, joints), 1.0 - joints);
}
