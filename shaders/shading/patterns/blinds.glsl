// Blinds, which faked windows and distant real ones share.

const vec3 BLIND = vec3(0.42, 0.39, 0.33);
const vec2 BLIND_DROP = vec2(1.8, 0.85);  // Slope and offset: about half of all blinds are right up.
const float CURTAIN_WALL_DROP = 0.6;
const float BEHIND_CLEAR = 0.6, BEHIND_TINTED = 0.2;  // The share of a blind's colour that its glass lets out.

// The share of a pane that its blind covers.
float blind_drawn(uint bits, uint pattern, bool is_shop) {
    return float(!is_shop) * max(random(bits, 0) * BLIND_DROP.x - BLIND_DROP.y, 0.0)
         * (pattern == PATTERN_CURTAIN ? CURTAIN_WALL_DROP : 1.0);
}

vec3 blind_colour(uint pattern) {
    return BLIND * (pattern == PATTERN_CURTAIN ? BEHIND_TINTED : BEHIND_CLEAR);
}
