#include "shading/outdoor_pixels.glsl"
#include "shading/patterns/terrain.glsl"

Finish finish_of(inout Surface s) {
    float open = smoothstep(ENCLOSED, OPEN, s.uv.x);
    s.sky *= mix(CAVE_LIGHT, 1.0, open);
    return terrain_finish(s, open);
}
