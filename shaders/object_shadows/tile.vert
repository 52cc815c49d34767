// An instance as the sun sees it, in its own tile.
#define VOLUME_INDEX instance_index
#include "materials/vertex.glsl"
#include "object_shadows/tile.glsl"

void main() {
    pass_material();
    vec3 position, normal;
    own_vertex(position, normal);
    vec3 at = tile_middle() + tile_step(rotate(instance.rotation, position - vec3(0.0, 0.5 * instance.size.y, 0.0)));
    vec4 inside = tile_within(BORDER);
    gl_Position = vec4(2.0 * clamp(at.xy, inside.xy, inside.zw) - 1.0, at.z, 1.0);
}
