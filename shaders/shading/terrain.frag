#include "shading/patterns/terrain.glsl"

void main() {
    Surface surface = read_surface();
    float open = smoothstep(ENCLOSED, OPEN, surface.uv.x);
    surface.sky *= mix(CAVE_LIGHT, 1.0, open);
    colour = lit(surface, terrain_finish(surface, open));
}
