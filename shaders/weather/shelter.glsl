// Whether anything stands over a point, from a depth map of the eye's surroundings seen from straight above.
#include "generated/particles.glsl"

uniform sampler2DShadow shelter;
uniform Shelter { vec3 eye_in_shelter; };

const float WALL_CLEARANCE = 0.4;  // Metres: more than a texel, and more than the wind slants a streak.

// From 0 under a roof to 1 under the sky. All that is off the map counts as open.
float exposure(vec3 position) {
    vec3 at = (position + eye_in_shelter).xzy / vec3(SHELTER_RADIUS, SHELTER_RADIUS, SHELTER_REACH);
    bool is_mapped = all(lessThan(abs(at), vec3(1.0)));
    return is_mapped ? textureLod(shelter, 0.5 + 0.5 * at, 0.0) : 1.0;
}

bool is_well_outdoors(vec3 position) {
    const vec3 ASIDE = vec3(WALL_CLEARANCE, 0.0, -WALL_CLEARANCE);
    return min(min(exposure(position + ASIDE.xyx), exposure(position + ASIDE.xyz)),
               min(exposure(position + ASIDE.zyx), exposure(position + ASIDE.zyz))) > 0.999;
}
