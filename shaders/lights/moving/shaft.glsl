// The shaft of shadow behind a thing that moves: its box as the sun sees it, drawn out to the ground.
#include "common/shot.glsl"
#include "cull/visibility.glsl"
#include "generated/instances.glsl"
#include "generated/shafts.glsl"

layout(local_size_x = REGION_SIZE) in;
layout(constant_id = 1) const uint LARGEST_LEVEL = 4u;

const uint CASTING = LAYER_CASTER | LAYER_PASSER;

mat3 light_axes = mat3(cascades.basis[0], cascades.basis[1], cascades.basis[2]);

// Under a high sun it runs from the level of the box's top to the ground, and under a low one from its front.
void trim(inout Shaft shaft, float top, float height) {
    float rise = shaft.half_size.y * light_axes[1].y, descent = max(-light_axes[2].y, 1e-4), front = -shaft.half_size.z;
    vec2 at_top = (vec2(rise, -rise) - top) / descent, at_ground = (vec2(rise, -rise) + height) / descent;
    bool is_endless = at_ground.x > shaft.reach, is_high = !is_endless && -top / descent > front;
    shaft.starts = is_high ? at_top : vec2(front);
    shaft.ends = max(is_endless ? vec2(shaft.reach) : at_ground, shaft.starts);
}

// All but its tile. `level` is that of the tile that it wants.
Shaft shaft_of(Region region, Instance thing, out uint level) {
    Shaft shaft;
    vec3 own = 0.5 * thing.size;
    shaft.centre = from_eye(views[0], unpack_tile(thing.tile), thing.position) + vec3(0.0, own.y, 0.0);
    shaft.half_size = abs(turn(thing.axis, vec3(own.x, 0.0, 0.0)) * light_axes) + abs(vec3(0.0, own.y, 0.0) * light_axes)
                    + abs(turn(thing.axis, vec3(0.0, 0.0, own.z)) * light_axes);
    float below = (region.layers & LAYER_PASSER) != 0u ? BELOW_PASSERS : BELOW_OTHERS;
    float height = own.y + abs(thing.position.y) * DEEPER + below;
    shaft.reach = LONGEST_SHAFT * (height + own.y);
    trim(shaft, own.y, height);

    float nearest = clamp(-dot(shaft.centre, light_axes[2]), 0.0, max(shaft.ends.x, 0.0));
    float distance = max(length(shaft.centre + light_axes[2] * nearest), NEAR), pixel = lens.pixel * distance;
    float foreshortened = min(FORESHORTENING.x + FORESHORTENING.y * abs(shaft.centre.y) / distance, 1.0);
    float bulk = pow(thing.size.x * thing.size.y * thing.size.z, 1.0 / 3.0) * foreshortened;
    shaft.strength = clamp((bulk / pixel - SHOWING_PIXELS.x) / (SHOWING_PIXELS.y - SHOWING_PIXELS.x), 0.0, 1.0);
    float texels = 2.0 * max(shaft.half_size.x, shaft.half_size.y) / (pixel * TEXEL_PIXELS);
    level = uint(clamp(ceil(log2(texels / float(SMALLEST_TILE))), 0.0, float(LARGEST_LEVEL)));
    return shaft;
}

Box shaft_box(Shaft shaft) {
    mat4 m = views[0].clip_from_eye;
    float half_length = 0.5 * (shaft.ends.x - shaft.starts.x), shear = 0.5 * (shaft.starts.x - shaft.starts.y);
    return Box(m * vec4(shaft.centre + light_axes[2] * (shaft.starts.y + shear + half_length), 1.0),
               m * vec4(light_axes[0] * shaft.half_size.x, 0.0),
               m * vec4(light_axes[1] * shaft.half_size.y + light_axes[2] * shear, 0.0),
               m * vec4(light_axes[2] * half_length, 0.0));
}
