// Whether a box can show in a view. Every test errs towards "yes".
#include "cull/job.glsl"
#include "cull/pyramid.glsl"

uniform sampler2D depth;

const float SNAPPING = 1.0 / 16.0;  // Pixels: the coarsest grid to which Vulkan lets a rasteriser move vertices.
const float DEPTH_SLACK = 1.002;    // Interpolated depth can stray a little past its vertices'.
const float PLANE_SLACK = 1.0001;   // For rounding in the frustum test.

// A box in clip space: its centre and its three half edges.
struct Box {
    vec4 centre;
    vec4 x, y, z;
};

Box project(View view, vec3 centre, mat3 half_edges) {
    mat3x4 edges = mat3x4(view.clip_from_eye) * half_edges;
    return Box(view.clip_from_eye * vec4(centre, 1.0), edges[0], edges[1], edges[2]);
}

bool reaches(Box box, vec4 plane) {
    float radius = abs(dot(box.x, plane)) + abs(dot(box.y, plane)) + abs(dot(box.z, plane));
    return dot(box.centre, plane) + radius * PLANE_SLACK >= 0.0;
}

bool meets_frustum(View view, Box box) {
    vec2 edge = 1.0 + 2.0 * view.margin / view.size;
    return reaches(box, vec4(1, 0, 0, edge.x)) && reaches(box, vec4(-1, 0, 0, edge.x))
        && reaches(box, vec4(0, 1, 0, edge.y)) && reaches(box, vec4(0, -1, 0, edge.y))
        && reaches(box, vec4(0, 0, -1, 1)) && reaches(box, vec4(0, 0, 1, 0));
}

// As `pyramid_has_farther`, from the depth buffer itself: far towers are smaller than a pyramid's texel.
bool pixels_have_farther(vec2 size, ivec2 first, ivec2 last, float nearest) {
    ivec2 pixel = first;
    while (pixel.y <= last.y) {
        vec4 four = textureGather(depth, vec2(clamp(last, first + 1, pixel + 1)) / size);
        if (min(min(four.x, four.y), min(four.z, four.w)) <= nearest) break;
        pixel = pixel.x + 1 < last.x ? ivec2(pixel.x + 2, pixel.y) : ivec2(first.x, pixel.y + 2);
    }
    return pixel.y <= last.y;
}

// The pixels whose centres a rectangle of the picture can cover. Returns whether there are any.
bool centres_within(View view, vec2 low, vec2 high, out ivec2 first, out ivec2 last) {
    float spill = view.margin + SNAPPING;
    first = ivec2(clamp(ceil(low - 0.5 - spill), vec2(0.0), view.size));
    last = ivec2(clamp(floor(high - 0.5 + spill), vec2(-1.0), view.size - 1.0));
    return all(lessThanEqual(first, last));
}

bool is_hidden(View view, Box box) {
    float nearest = box.centre.w - abs(box.x.w) - abs(box.y.w) - abs(box.z.w);
    if (nearest <= NEAR) return false;  // It crosses the near plane, so its corners do not bound it on screen.

    vec2 low = vec2(1.0), high = vec2(-1.0);
    [[unroll]] for (int corner = 0; corner < 8; corner++) {
        vec3 side = vec3(corner & 1, corner >> 1 & 1, corner >> 2) * 2.0 - 1.0;
        vec4 clip = box.centre + side.x * box.x + side.y * box.y + side.z * box.z;
        vec2 screen = clamp(clip.xy * (1.0 / clip.w), -1.0, 1.0);
        low = min(low, screen);
        high = max(high, screen);
    }
    ivec2 first, last;
    if (!centres_within(view, (low * 0.5 + 0.5) * view.size, (high * 0.5 + 0.5) * view.size, first, last)) return true;
    float nearest_depth = NEAR / nearest * DEPTH_SLACK;
    if (max(last.x - first.x, last.y - first.y) < PIXEL_SPAN) {
        return !pixels_have_farther(view.size, first, last, nearest_depth);
    }
    return !pyramid_has_farther(ivec2(view.size), first, last, nearest_depth);
}

bool has_pyramid(uint view) {
    return job.pyramid != 0u && view == 0u;
}
