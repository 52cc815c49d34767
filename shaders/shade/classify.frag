// Marks each pixel with the family that will shade it.
#include "shade/families.glsl"
#include "shade/pixel.glsl"

void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    float distance = distance_at(pixel);
    uint paint = texelFetch(surfaces, pixel, 0).w;
    uint family = is_indoors(paint) ? SHADER_INTERIOR : family_of(material_of(paint), distance * lens.pixel);
    gl_FragDepth = family_depth(is_sky(distance) ? SHADER_SKY : family);
}
