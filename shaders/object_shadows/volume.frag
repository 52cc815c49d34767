// Adds to the mask how much of the sun one instance blocks at this pixel.

layout(location = 0) flat in vec4 eye_and_strength;
layout(location = 1) flat in mat3 rays;
layout(location = 4) flat in vec4 bounds;
layout(location = 5) flat in vec2 fading;
layout(location = 0) out vec4 shade;

layout(r32f) uniform readonly image2D distances;
uniform sampler2DShadow tiles;

void main() {
    float distance = imageLoad(distances, ivec2(gl_FragCoord.xy)).r;
    vec3 at = eye_and_strength.xyz + rays * vec3(gl_FragCoord.xy, 1.0) * distance;
    float seen = texture(tiles, vec3(clamp(at.xy, bounds.xy, bounds.zw), clamp(at.z, 0.0, 1.0)));
    shade = vec4((1.0 - seen) * eye_and_strength.w * clamp((at.z - fading.x) * fading.y, 0.0, 1.0));
}
