#include "shade/materials/interior.glsl"
#include "shade/surroundings.glsl"

layout(location = 0) out vec4 colour;

void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    uvec4 words = texelFetch(surfaces, pixel, 0);
    float distance = distance_at(pixel);
    vec3 normal = unpack_normal(words), position = ray_through(gl_FragCoord.xy) * distance;
    Covering cover = covering(words.w, position + lens.eye, normal, vec3(2.0 * distance * lens.pixel));
    vec3 light = vec3(0.62, 0.55, 0.46) * (1.0 + dot(normal, vec3(0.1, 0.25, 0.15)));
    uint material = material_of(words.w);
    light += material == MATERIAL_ROOM_LAMP ? 4.0 : material == MATERIAL_SCREEN ? 0.6 : 0.0;
    colour = vec4(cover.albedo * light * (HIGH_QUALITY ? openness(distance) : 1.0), 1.0);
}
