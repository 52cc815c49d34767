// Land that nobody farms: rough grass and thickets, and bare rock where it is steep or far above the town.
#include "shading/lighting.glsl"

layout(constant_id = 29) const bool HILLY = false;  // On level ground, all that goes by slope is compiled out.

const vec3 MEADOW = vec3(0.105, 0.135, 0.055), THICKET = vec3(0.04, 0.068, 0.03);
const vec3 ALPINE_TURF = vec3(0.15, 0.14, 0.07), PALE_ROCK = vec3(0.34, 0.315, 0.27), DARK_ROCK = vec3(0.15, 0.14, 0.125);
const float COPSE = 60.0, TREE_CROWN = 11.0, GULLY = 210.0, OUTCROP = 34.0;  // Metres.
// Steepness is 1 less a normal's y: 0.015 at 10 degrees, 0.06 at 20, 0.13 at 30 and 0.23 at 40.
const vec2 TOO_STEEP_TO_FARM = vec2(0.012, 0.026), BARE = vec2(0.15, 0.21);
const vec2 TREE_LINE = vec2(900.0, 1500.0);  // Metres above the town's low ground.
const float ALPINE_BARENESS = 0.08, RELIEF = 1.7;

// The share of land with this normal that could be fields. `broad` is noise about zero.
float farmable(Surface s, float broad) {
    return 1.0 - smoothstep(TOO_STEEP_TO_FARM.x, TOO_STEEP_TO_FARM.y, (1.0 - s.normal.y) * (1.0 + broad));
}

Finish wild_finish(Surface s, float broad) {
    float blur = NOISE_BLUR * s.blur;
    // Hillsides face the eye, so they keep more detail than the pixel's longer side would allow.
    if (HILLY) blur = NOISE_BLUR * sqrt(s.blur * s.distance * lens.footprint);
    float crowns = mottle(s.in_tile, TREE_CROWN, blur, 4u), tufts = s.closeness * mottle(s.in_tile.yx, 1.0, blur, 5u);
    float copses = mottle(s.world.xz, COPSE, blur, 7u), wooded = 0.5 + 1.5 * broad + 1.5 * copses + crowns;
    if (!HILLY) return matte(s, mix(MEADOW, THICKET, saturate(wooded)) * (1.0 + 0.5 * crowns + 0.4 * tufts));

    // Strata: the noise is squeezed upwards, so that outcrops lie along the contours.
    float gullies = mottle(s.world.zx, GULLY, blur, 8u), steepness = 1.0 - s.normal.y;
    float outcrops = mottle(s.world.xz + vec2(2.0, 1.5) * s.world.y, OUTCROP, blur, 9u);
    float alpine = smoothstep(TREE_LINE.x, TREE_LINE.y, s.world.y * (1.0 + 0.6 * gullies));
    float sloping = saturate(20.0 * steepness);
    wooded = saturate(1.6 * (wooded - 0.5 + 0.25 * sloping - gullies) + 0.5 - 2.0 * alpine);
    vec3 green = mix(mix(MEADOW, ALPINE_TURF, alpine + 0.35 * sloping * (1.0 - alpine)), THICKET, wooded);
    green *= 1.0 + (0.4 + 0.9 * wooded) * crowns + 0.4 * tufts;
    float ragged = sloping * (0.16 * gullies + 0.2 * outcrops + 0.1 * crowns + 0.03 * tufts);
    float bare = smoothstep(BARE.x, BARE.y, steepness + ragged + ALPINE_BARENESS * alpine);
    vec3 rock = mix(DARK_ROCK, PALE_ROCK, saturate(0.55 + copses + 0.9 * crowns + 0.6 * tufts));
    Finish finish = matte(s, mix(green, rock, bare));
    // Tilt the normal along the contours and up the slope, for relief that is finer than the mesh.
    vec3 along = vec3(s.normal.z, 0.0, -s.normal.x), down = vec3(s.normal.x, 0.0, s.normal.z);
    finish.normal = normalize(s.normal + RELIEF * (along * (gullies + 0.6 * copses) + down * 0.6 * outcrops));
    return finish;
}
