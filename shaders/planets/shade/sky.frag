// A planet's air and clouds, over whatever lies beyond it.
#include "planets/shade/clouds.glsl"

layout(location = 0) out vec4 colour;

const float HORIZON_FADE = 6.0;  // Clouds sink into the haze where the sine of their height is under 1 / this.

void main() {
    vec3 direction = normalize(ray_through(gl_FragCoord.xy));
    Haze haze = haze_along(direction, planet.reach + length(eye_position()));
    vec2 layer = sphere_span(direction, planet.cloud_radius);
    float distance = layer.x < layer.y ? layer.y : 0.0;
    Cloud cloud = cloud_at(direction, distance);
    float steepness = 0.5 * (layer.y - layer.x);
    float cover = cloud.cover * smoothstep(0.0, 1.0, (steepness - sqrt(planet.cloud_radius - 1.0)) * HORIZON_FADE);
    float clearness = haze.clearness.g;
    vec3 light = mix(haze.light, cloud.light * haze.clearness + haze.light * (1.0 - 0.5 * clearness), cover);
    colour = vec4(light * camera.exposure, 1.0 - clearness * (1.0 - cover));
}
