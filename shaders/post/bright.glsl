const float KNEE = 0.5;        // Light this bright counts half.
const float BRIGHTEST = 12.0;  // So that one glint does not flood the picture.

// The part of the light that blooms.
vec3 bright_part(vec3 light) {
    float level = max(light.r, max(light.g, light.b));
    return light * (min(level, BRIGHTEST) / (level + KNEE));
}
