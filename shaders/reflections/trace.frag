// Screen-space ray march: what a mirror on the ground at this pixel would show, premultiplied by the trace's confidence.
#include "common/filtering.glsl"
#include "shading/pixel.glsl"

layout(constant_id = 1) const int STRIDE = 2;  // Pixels between rays.
layout(location = 0) out vec4 reflected;

uniform sampler2D picture;

const int STEPS = 18, HALVINGS = 4;
const float FIRST_STEP = 0.006;  // Of the pixel's distance, and a metre more.
const float GROWTH = 1.42;
const float STEEPEST = 0.9;      // The least y of a sloping road's normal. All else mirrors as if level.
const float BRIGHTEST = 6.0;     // So that one lamp does not sparkle as rays hit and miss it.

vec3 forward = lens.corner + (lens.across * lens.axis.x + lens.down * lens.axis.y);

// The point's pixel, and its distance along the view axis.
vec3 project(vec3 position) {
    float distance = max(dot(position, forward), NEAR);
    vec2 off_centre = vec2(dot(position, lens.across), dot(position, lens.down)) / (distance * lens.pixel * lens.pixel);
    return vec3(clamp(lens.axis + off_centre, vec2(0.0), lens.size - 1.0), distance);
}

// Anything nearer than the mirror itself is in front of it, and cannot be what the ray hits.
bool is_blocked(vec3 position, float mirror_distance) {
    vec3 point = project(position);
    float seen = distance_at(ivec2(point.xy));
    return seen < point.z && seen > mirror_distance * 0.93;
}

void main() {
    ivec2 pixel = min(ivec2(gl_FragCoord.xy) * STRIDE + (STRIDE - 1) / 2, ivec2(lens.size) - 1);
    float distance = distance_at(pixel);
    vec3 start = ray_through(vec2(pixel) + 0.5) * distance, direction = normalize(start);
    vec3 normal = UNEVEN ? unpack_normal(words_at(pixel, distance)) : vec3(0.0);
    direction = normal.y > STEEPEST ? reflect(direction, normal) : vec3(direction.x, abs(direction.y), direction.z);

    // From the far end back, so that the nearest step that is blocked is the one kept.
    float reach = (1.0 + FIRST_STEP * distance) * pow(GROWTH, float(STEPS)), far = 0.0;
    [[unroll]] for (int step = 0; step < STEPS; step++) {
        reach *= 1.0 / GROWTH;
        far = is_blocked(start + direction * reach, distance) ? reach : far;
    }
    float span = far * (1.0 - 1.0 / GROWTH);
    [[unroll]] for (int halving = 0; halving < HALVINGS; halving++) {
        span *= 0.5;
        far -= is_blocked(start + direction * (far - span), distance) ? span : 0.0;
    }
    vec2 uv = project(start + direction * far).xy / lens.size, from_edge = min(uv, 1.0 - uv);
    float sure = far > 0.0 ? saturate(from_edge.y * 12.0) : 0.0;
    reflected = vec4(min(texture(picture, uv).rgb, BRIGHTEST), 1.0) * sure;
}
