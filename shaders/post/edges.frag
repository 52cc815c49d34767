// Anti-aliasing from the picture alone, in the manner of FXAA: find the step that a pixel lies on,
// follow it to both ends, and blend across it by where the true edge must pass.

layout(constant_id = 0) const bool NOISY = false;
layout(location = 0) out vec4 colour;

layout(rgba8) uniform readonly image2D screen;  // Brightness is in alpha.
layout(rgba8) uniform readonly image2D noisy;   // The same with the sensor's noise, which must not be smoothed.

const float LEAST_CONTRAST = 0.04, LEAST_RELATIVE_CONTRAST = 0.11;
const float LONE_PIXEL_BLEND = 0.45;  // For features thinner than a pixel, which have no step to follow.
const int STEPS = 5;
const int REACHES[STEPS] = {2, 3, 5, 8, 13};  // Pixels, beyond the neighbours.
const float FARTHEST = 20.0;
const float END_TOLERANCE = 0.25;  // A step ends where brightness strays by this share of its height.

vec4 beside(ivec2 offset) {
    return imageLoad(screen, clamp(ivec2(gl_FragCoord.xy) + offset, ivec2(0), imageSize(screen) - 1));
}

#define NEIGHBOUR(x, y) beside(ivec2(x, y)).a

// How far the step runs one way, and by how much the mean brightness of its two sides differs where it ends.
// `next` is that mean one pixel along.
vec2 follow(ivec2 along, ivec2 across, float next, float level, float tolerance) {
    vec2 end = vec2(FARTHEST, 0.0);
    [[unroll]] for (int step = STEPS - 1; step >= 0; step--) {
        ivec2 offset = along * REACHES[step];
        float difference = 0.5 * (beside(offset).a + beside(offset + across).a) - level;
        if (abs(difference) >= tolerance) end = vec2(REACHES[step], difference);
    }
    return abs(next - level) >= tolerance ? vec2(1.0, next - level) : end;
}

void main() {
    colour = beside(ivec2(0));
    float here = colour.a;
    vec3 noise = NOISY ? imageLoad(noisy, ivec2(gl_FragCoord.xy)).rgb - colour.rgb : vec3(0.0);
    if (NOISY) colour.rgb += noise;
    vec4 sides = vec4(NEIGHBOUR(-1, 0), NEIGHBOUR(1, 0), NEIGHBOUR(0, -1), NEIGHBOUR(0, 1));
    float brightest = max(max(here, sides.x), max(max(sides.y, sides.z), sides.w));
    float contrast = brightest - min(min(here, sides.x), min(min(sides.y, sides.z), sides.w));
    colour.a = 1.0;
    if (contrast < max(LEAST_CONTRAST, brightest * LEAST_RELATIVE_CONTRAST)) return;

    vec4 corners = vec4(NEIGHBOUR(-1, -1), NEIGHBOUR(1, -1), NEIGHBOUR(-1, 1), NEIGHBOUR(1, 1));
    const vec3 WEIGHTS = vec3(1.0, 2.0, 1.0);
    vec3 down_columns = vec3(corners.x + corners.z, sides.z + sides.w, corners.y + corners.w)
                      - 2.0 * vec3(sides.x, here, sides.y);
    vec3 along_rows = vec3(corners.x + corners.y, sides.x + sides.y, corners.z + corners.w)
                    - 2.0 * vec3(sides.z, here, sides.w);
    bool is_level = dot(abs(down_columns), WEIGHTS) >= dot(abs(along_rows), WEIGHTS);

    vec2 rises = (is_level ? sides.zw : sides.xy) - here;
    bool is_first = abs(rises.x) >= abs(rises.y);
    ivec2 along = ivec2(is_level, !is_level), across = is_first ? -along.yx : along.yx;
    float rise = is_first ? rises.x : rises.y;
    vec4 both_rows = is_level ? corners : corners.xzyw;
    vec2 next = 0.5 * ((is_level ? sides.xy : sides.zw) + (is_first ? both_rows.xy : both_rows.zw));

    vec2 back = follow(-along, across, next.x, here + 0.5 * rise, END_TOLERANCE * abs(rise));
    vec2 ahead = follow(along, across, next.y, here + 0.5 * rise, END_TOLERANCE * abs(rise));
    vec2 nearer = back.x < ahead.x ? back : ahead;
    float blend = nearer.y * rise > 0.0 ? 0.5 - nearer.x / (back.x + ahead.x) : 0.0;
    float alone = smoothstep(0.0, contrast, abs(dot(sides * 2.0 + corners, vec4(1.0 / 12.0)) - here));
    colour.rgb = mix(colour.rgb, NOISY ? beside(across).rgb + noise : beside(across).rgb, max(blend, alone * alone * LONE_PIXEL_BLEND));
}
