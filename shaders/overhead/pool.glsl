// How a lamp's light falls off over the ground.

const float FOCUS = 5.0;  // The square of the pool's radius over the lamp's height.

// At this square of the share of its radius.
float pool_brightness(float radius_squared) {
    float slant = 1.0 + FOCUS * radius_squared;
    return max(1.0 - radius_squared, 0.0) * inversesqrt(slant) / slant;
}
