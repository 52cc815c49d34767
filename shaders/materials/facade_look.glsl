// A scene's own facade styles, as model/facade_looks.py hashes them.
#include "common/material_table.glsl"
#include "generated/facade_looks.glsl"
#include "generated/windows.glsl"

FacadeLook usual_look(uint pattern) {
    return FacadeLook(window_shape(pattern), 0u, 0u, 0u, 0u, 0u);
}

FacadeLook look_of(uint material) {
    FacadeLook usual = usual_look(pattern_of(material));
    if (!restyles(RESTYLED_WALLS)) return usual;
    uint key = material & ~MATERIAL_FLAGS;
    FacadeLook found = facade_look_at(key * LOOK_MULTIPLIER >> 32u - LOOK_BITS);
    bool is_styled = found.key == key;
    uvec4 own = uvec4(found.bars, found.frame_colour, found.glass_mirror, found.wall) * uint(is_styled);
    return FacadeLook(mix(usual.window, found.window, bvec3(is_styled)), own.x, own.y, own.z, own.w, key);
}

// One of a look's colours, if it is set.
vec3 set_colour(uint colour, vec3 otherwise) {
    return mix(otherwise, colour_of(colour), bvec3(colour != 0u));
}
