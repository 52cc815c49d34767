// The shadow volume of a moving instance: its box as the sun sees it, extruded to the ground.
#include "common/frame.glsl"
#include "cull/visibility.glsl"
#include "generated/instances.glsl"
#include "generated/object_shadows.glsl"

layout(local_size_x = REGION_SIZE) in;
layout(constant_id = 1) const uint LARGEST_LEVEL = 4u;

const uint CASTING = LAYER_CASTER | LAYER_DYNAMIC_CASTER;

mat3 light_axes = mat3(cascades.basis[0], cascades.basis[1], cascades.basis[2]);

// Under a high sun it runs from the level of the box's top to the ground, and under a low one from its front.
void trim(inout Volume volume, float top, float height) {
    float rise = volume.half_size.y * light_axes[1].y, descent = max(-light_axes[2].y, 1e-4);
    float front = -volume.half_size.z;
    vec2 at_top = (vec2(rise, -rise) - top) / descent, at_ground = (vec2(rise, -rise) + height) / descent;
    bool is_endless = at_ground.x > volume.reach, is_high = !is_endless && -top / descent > front;
    volume.starts = is_high ? at_top : vec2(front);
    volume.ends = max(is_endless ? vec2(volume.reach) : at_ground, volume.starts);
}

// The instance's volume, without a tile yet. `level` gets the size of tile that it wants.
Volume volume_of(Region region, Instance instance, out uint level) {
    Volume volume;
    mat3 edges = half_edges(instance.rotation, instance.size);
    float half_height = abs(edges[0].y) + abs(edges[1].y) + abs(edges[2].y);
    volume.centre = from_eye(views[0], unpack_tile(instance.tile), instance.position) + edges[1];
    volume.half_size = abs(edges[0] * light_axes) + abs(edges[1] * light_axes) + abs(edges[2] * light_axes);
    float below = (region.layers & LAYER_DYNAMIC_CASTER) != 0u ? BELOW_DYNAMIC_CASTERS : BELOW_OTHERS;
    bool is_grounded = (region.layers & (LAYER_DYNAMIC_CASTER | LAYER_AIRBORNE)) == LAYER_DYNAMIC_CASTER;
    float above = abs(instance.position.y - lens.level);
    float height = edges[1].y + (is_grounded ? min(above, DOWNHILL_DROP) : above) * DEEPER + below;
    volume.reach = LONGEST_VOLUME * (height + half_height);
    trim(volume, half_height, height);

    float nearest = clamp(-dot(volume.centre, light_axes[2]), 0.0, max(volume.ends.x, 0.0));
    float distance = max(length(volume.centre + light_axes[2] * nearest), NEAR), pixel = lens.footprint * distance;
    float foreshortened = min(FORESHORTENING.x + FORESHORTENING.y * abs(volume.centre.y) / distance, 1.0);
    float bulk = pow(instance.size.x * instance.size.y * instance.size.z, 1.0 / 3.0) * foreshortened;
    volume.strength = clamp((bulk / pixel - SHOWING_PIXELS.x) / (SHOWING_PIXELS.y - SHOWING_PIXELS.x), 0.0, 1.0);
    float texels = 2.0 * max(volume.half_size.x, volume.half_size.y) / (pixel * TEXEL_PIXELS);
    level = uint(clamp(ceil(log2(texels / float(SMALLEST_TILE))), 0.0, float(LARGEST_LEVEL)));
    return volume;
}

Box volume_box(Volume volume) {
    float half_length = 0.5 * (volume.ends.x - volume.starts.x), shear = 0.5 * (volume.starts.x - volume.starts.y);
    mat3 edges = mat3(light_axes[0] * volume.half_size.x, light_axes[1] * volume.half_size.y + light_axes[2] * shear,
                      light_axes[2] * half_length);
    return project(views[0], volume.centre + light_axes[2] * (volume.starts.y + shear + half_length), edges);
}
