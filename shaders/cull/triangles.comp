// A thread for each cluster. Unless its bounds are hidden or it faces away, copies the indices of the triangles
// that may cover a pixel's centre to a place of its own, in their order, and points its command at those.
#include "cull/visibility.glsl"
#include "generated/cluster_bounds.glsl"
#include "generated/instances.glsl"
#include "geometry/pose.glsl"

layout(local_size_x = CLUSTER_GROUP_SIZE) in;
layout(constant_id = 7) const bool POSED = false;
layout(constant_id = 27) const bool SKINNED = false;

readonly buffer Work { WorkHead head; WorkItem items[]; };
readonly buffer Clusters { Cluster clusters[]; };
buffer Commands { DrawCommand commands[]; };
buffer Tallies { Tally tally; };
buffer Indices { uint indices[]; };
TEXELS(Vertices);

const float BOUNDS_SLACK = 0.01;  // Metres, for rounding.

Instance instance;
mat4 clip_from_own;  // From metres along the instance's axes.

bool may_show(ClusterBound bounds, vec3 origin, mat3 axes) {
    vec3 size = max(instance.size, THINNEST), half_size = bounds.half_size * size + (bounds.spill + BOUNDS_SLACK);
    // Stretching turns no triangle round, so the cone is tested in the unit box.
    vec3 sight = bounds.centre + origin * axes / size;
    if (dot(sight, bounds.axis) >= bounds.cutoff * length(sight) + length(bounds.half_size)) return false;
    mat3 edges = mat3(axes[0] * half_size.x, axes[1] * half_size.y, axes[2] * half_size.z);
    Box box = project(first_view, origin + axes * (bounds.centre * size), edges);
    return meets_frustum(first_view, box) && !(has_pyramid(0u) && is_hidden(first_view, box));
}

// Its place in pixels, and its distance along the view axis. A vertex starts with its position and its offset.
vec3 on_screen(uint vertex) {
    uint word = vertex * VERTEX_WORDS, skipped = word % 4u;
    uvec4 first = texel_of(Vertices, word / 4u), next = texel_of(Vertices, word / 4u + 1u);
    uvec4 words = skipped == 0u ? first : skipped == 1u ? uvec4(first.yzw, next.x)
                : skipped == 2u ? uvec4(first.zw, next.xy) : uvec4(first.w, next.xyz);
    vec4 offset = vec4(unpackHalf2x16(words.w), unpackHalf2x16(next[skipped]));
    // Skinning a triangle here would cost more than drawing it, so it counts as crossing the near plane, and stays.
    if (SKINNED && offset.w == float(JOINT_SKIN)) return vec3(NEAR);
    vec3 position = uintBitsToFloat(words.xyz) * instance.size + offset.xyz, unused = vec3(0.0);
    if (POSED) bend(uint(offset.w), instance.pose, instance.size.y, position, unused);
    vec4 clip = clip_from_own * vec4(position, 1.0);
    return vec3((clip.xy * (0.5 / clip.w) + 0.5) * first_view.size, clip.w);
}

bool may_cover(vec3 a, vec3 b, vec3 c) {
    vec3 low = min(min(a, b), c), high = max(max(a, b), c);
    if (low.z <= NEAR) return high.z > 0.5 * NEAR;  // Its corners do not bound it on screen.
    vec2 ab = b.xy - a.xy, ac = c.xy - a.xy, span = high.xy - low.xy;
    // Snapping its corners changes twice its area by less than this.
    bool faces_away = ab.x * ac.y - ab.y * ac.x > 2.0 * SNAPPING * (span.x + span.y + 2.0 * SNAPPING);
    ivec2 first, last;
    return centres_within(first_view, low.xy, high.xy, first, last) && !faces_away;
}

void main() {
    uint at = gl_GlobalInvocationID.x;
    if (at >= head.clusters) return;
    Cluster cluster = clusters[at];
    DrawCommand command = commands[cluster.command];
    instance = instance_at(command.first_instance);
    vec3 origin = from_eye(first_view, unpack_tile(instance.tile), instance.position);
    mat3 axes = half_edges(instance.rotation, vec3(2.0));
    clip_from_own = first_view.clip_from_eye * mat4(mat4x3(axes[0], axes[1], axes[2], origin));

    uint start = job.first_culled + at * (3u * CLUSTER_TRIANGLES), kept = 0u, read = 0u;
    if (cluster.bounds == 0u || may_show(cluster_bound_at(cluster.bounds), origin, axes)) do {
        uint place = command.first_index + read;
        uvec3 corners = uvec3(indices[place], indices[place + 1u], indices[place + 2u]);
        uvec3 vertices = corners + command.first_vertex;
        if (may_cover(on_screen(vertices.x), on_screen(vertices.y), on_screen(vertices.z))) {
            [[unroll]] for (int corner = 0; corner < 3; corner++) indices[start + kept++] = corners[corner];
        }
        read += 3u;
    } while (read < command.index_count);
    commands[cluster.command].first_index = start;
    commands[cluster.command].index_count = kept;
    atomicAdd(tally.triangles, -((command.index_count - kept) / 3u));
}
