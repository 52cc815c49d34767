// Colours here are sRGB values already. A target that would encode them again is given linear ones.

layout(constant_id = 0) const bool TARGET_ENCODES = false;

vec3 for_target(vec3 srgb) {
    if (!TARGET_ENCODES) return srgb;
    return mix(srgb / 12.92, pow((srgb + 0.055) / 1.055, vec3(2.4)), greaterThan(srgb, vec3(0.04045)));
}
