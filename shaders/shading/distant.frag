#include "shading/patterns/facade.glsl"
#include "shading/patterns/ground.glsl"
#include "shading/patterns/object.glsl"

Finish either(bool is_first, Finish first, Finish second) {
    bvec3 pick = bvec3(is_first);
    return Finish(mix(second.albedo, first.albedo, pick), mix(second.normal, first.normal, pick),
                  mix(second.emission, first.emission, pick), mix(second.mirror, first.mirror, pick),
                  mix(second.polished, first.polished, is_first), mix(second.roughness, first.roughness, is_first));
}

void main() {
    Surface surface = read_surface();
    Finish other = either(is_ground(surface.pattern), ground_finish(surface), object_finish(surface));
    colour = lit(surface, either(is_facade(surface.pattern), facade_finish(surface), other));
}
