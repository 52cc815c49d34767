// The solid part of a facade: bricks, blocks, panels or ribs, and the weather on them.
#include "shading/surface.glsl"

const float LARGEST_PANEL = 4.5, STREAK_WIDTH = 1.7;  // Metres.
const float STREAK_SQUASH = 0.16, STREAK_TONE = 0.2;
const vec3 SPLASH = vec3(0.78, 0.22, 0.7);  // The tone at a wall's foot, what it gains, and the share gained a metre.

struct Bond {
    vec2 unit;        // Metres.
    float stagger;    // Of each course against the last, in units.
    float joint;      // Metres.
    float joint_tone; // Against the units'.
    float variety;    // Between units.
};

Bond either(Bond first, Bond second, bool takes_second) {
    vec4 rest = mix(vec4(first.stagger, first.joint, first.joint_tone, first.variety),
                    vec4(second.stagger, second.joint, second.joint_tone, second.variety), bvec4(takes_second));
    return Bond(mix(first.unit, second.unit, bvec2(takes_second)), rest.x, rest.y, rest.z, rest.w);
}

Bond bond_of(uint pattern, vec2 cell) {
    Bond bond = Bond(min(cell, LARGEST_PANEL), 0.0, 0.035, 0.55, 0.10);
    bond = either(bond, Bond(vec2(0.25, 0.085), 0.5, 0.014, 1.55, 0.50), pattern == PATTERN_BRICK);
    bond = either(bond, Bond(vec2(1.1, 0.48), 0.5, 0.018, 0.62, 0.16), pattern == PATTERN_STONE);
    bond = either(bond, Bond(vec2(0.35, 4.0), 0.0, 0.09, 0.62, 0.04), pattern == PATTERN_CLADDING);
    return either(bond, Bond(cell, 0.0, 0.0, 1.0, 0.0), pattern == PATTERN_PLASTER);
}

// `blur` is in metres along u and v.
vec3 masonry(Surface s, vec2 blur) {
    Bond bond = bond_of(s.pattern, s.cell);
    vec2 metres = s.uv * s.cell, at = metres / bond.unit, unit_blur = blur / bond.unit;
    at.x += bond.stagger * floor(at.y);
    vec2 width = bond.joint / bond.unit;
    float joints = 1.0 - (1.0 - stripes(at.x, width.x, max(unit_blur.x, unit_blur.y * bond.stagger * 1.5)))
                       * (1.0 - stripes(at.y, width.y, unit_blur.y));
    joints = mix(width.x + width.y - width.x * width.y, joints, s.closeness);
    float own = s.closeness * (random(hash_cell(ivec2(at), s.seed), 3) - 0.5) * resolved(max(unit_blur.x, unit_blur.y));
    float streaks = HIGH_QUALITY ? s.closeness * mottle(metres * vec2(1.0, STREAK_SQUASH), STREAK_WIDTH,
                                                        max(blur.x, blur.y * STREAK_SQUASH), s.seed) : 0.0;
    float splashed = SPLASH.x + SPLASH.y * saturate((UNEVEN ? metres.y : s.world.y) * SPLASH.z);
    float laid = mix(mix(1.0 + bond.variety * own, bond.joint_tone, joints), 1.0, is_pictured(s));
    return base_colour(s) * (laid * (1.0 + STREAK_TONE * streaks) * splashed);
}
