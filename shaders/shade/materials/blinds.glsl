// Blinds, which faked windows and distant real ones share.

const vec3 BLIND = vec3(0.42, 0.39, 0.33);

// The share of a pane that its blind covers.
float blind_drawn(uint bits, uint material, bool is_shop) {
    return is_shop ? 0.0 : max(random(bits, 0) * 1.8 - 0.85, 0.0) * (material == MATERIAL_CURTAIN ? 0.6 : 1.0);
}

vec3 blind_colour(uint material) {
    return BLIND * (material == MATERIAL_CURTAIN ? 0.2 : 0.6);
}
