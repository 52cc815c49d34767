// Shades the reflection's own G-buffer.
#include "lights/mirror.glsl"
#include "lights/room.glsl"
#include "sky/air.glsl"

layout(location = 0) out vec4 colour;

uniform sampler2D depth;

const vec3 SILVERING = vec3(0.82, 0.87, 0.86);

void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    float stored = texelFetch(depth, pixel, 0).r;
    vec3 ray = ray_through(gl_FragCoord.xy), view = normalize(reflect(ray, plane.xyz));
    float along_axis = depth_rate * plane.w / max(stored - 1.0 - depth_rate * dot(ray, plane.xyz), 1e-6);
    vec3 position = reflect(ray * along_axis, plane.xyz) - 2.0 * plane.w * plane.xyz;
    LitSurface lit = light_room(words_at(pixel, distance_at(pixel)), position, view, along_axis * lens.footprint, 1.0);
    colour = vec4(SILVERING * (stored > 0.0 ? room_colour(lit, position) : clear_sky(view)), 1.0);
}
