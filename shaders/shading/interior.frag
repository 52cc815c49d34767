#include "lights/room.glsl"
#include "shading/surroundings.glsl"

layout(location = 0) out vec4 colour;

void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    float along_axis = distance_at(pixel), open = HIGH_QUALITY ? openness(along_axis) : 1.0;
    vec3 ray = ray_through(gl_FragCoord.xy);
    uvec4 words = words_at(pixel, along_axis);
    colour = vec4(shade_room(words, ray * along_axis, normalize(ray), along_axis * lens.pixel, open), 1.0);
}
