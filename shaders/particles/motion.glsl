// Where a particle is and how it looks, from its id and the time alone. Nothing is kept between frames.
#include "common/filtering.glsl"
#include "common/frame.glsl"
#include "common/views.glsl"
#include "generated/emitters.glsl"
#include "generated/particles.glsl"

layout(push_constant) uniform Push { Job job; };

const float TAU = 6.2831853;
const float TRAIL_LAG = 0.62;     // A trail's end is where its head was this share of its age ago.
const float TRAIL_END = 0.4;      // The size there, and the square root of the opacity.
const vec3 SWAYS = vec3(1.1, 0.7, 0.9) * TAU;  // Radians in a life, along each axis.
const float FADING_RANGE = 0.3;   // The last share of an effect's range, over which it fades.
const float HOLLOW = 0.1;         // Rain and snow are hidden within this share of their range from the eye.
const float NARROWEST = 2.5;      // Pixels. A smaller particle is drawn this wide and fainter, so it never flickers.

struct Particle {
    vec3 position;  // From the eye.
    vec3 velocity;
    float seconds, age;  // Its age in seconds, and as a share of its life.
    float size, opacity;
    uint seed;
};

// Two random numbers from 0 to 1.
vec2 random2(uint seed, uint key) {
    return unpackUnorm2x16(derive(seed, key));
}

vec3 within_cone(vec3 axis, float widest, vec2 chance) {
    float along = mix(1.0, widest, chance.x), around = TAU * chance.y;
    vec3 side = normalize(cross(axis, abs(axis.x) < 0.5 ? vec3(1.0, 0.0, 0.0) : vec3(0.0, 1.0, 0.0)));
    return axis * along + (side * cos(around) + cross(axis, side) * sin(around)) * sqrt(max(1.0 - along * along, 0.0));
}

vec3 birthplace(Effect effect, uint seed) {
    vec2 chance = random2(seed, 0u);
    vec3 on_disc = vec3(cos(TAU * chance.y), 0.0, sin(TAU * chance.y)) * effect.radius * sqrt(chance.x);
    return effect.wraps != 0u ? vec3(chance, random2(seed, 4u).x) * 2.0 * effect.until : on_disc;
}

// Linear drag has an exact solution: the velocity eases from the throw's to the terminal one.
void move(inout Particle p, Effect effect, vec3 thrown) {
    float kept = exp(-effect.drag * p.seconds);
    p.velocity = mix(effect.terminal, thrown, kept);
    p.position += effect.terminal * p.seconds + (thrown - effect.terminal) * ((1.0 - kept) / effect.drag);
    p.position += sin(SWAYS * p.age + TAU * random2(p.seed, 5u).xyx) * (effect.sway * p.age);
}

Particle particle_of(Packet packet, Effect effect, uint place) {
    uint number = packet.first + place;
    bool is_burst = effect.stagger == 0.0;
    float lives = lens.time / effect.life + effect.phase + float(number) * effect.stagger;
    uint life_seed = derive(packet.seed, uint(lives) % uint(effect.lives));
    Particle p;
    p.seed = derive(life_seed, number / effect.trail);
    vec3 shortfall = 1.0 - effect.variety * vec3(random2(p.seed, 2u), random2(p.seed, 3u).x);
    float behind = float(number % effect.trail) / float(effect.trail), taper = mix(1.0, TRAIL_END, behind);
    p.age = fract(lives) / shortfall.x;  // Past 1 it is dead until its next birth.
    p.seconds = fract(lives) * effect.life * (1.0 - TRAIL_LAG * behind);
    p.position = from_eye(views[0], unpack_tile(packet.tile), packet.position);
    p.position = (effect.wraps != 0u ? -views[0].eye : p.position) + birthplace(effect, is_burst ? life_seed : p.seed);
    move(p, effect, within_cone(effect.direction, effect.widest, random2(p.seed, 1u)) * effect.speed * shortfall.y);
    if (effect.wraps != 0u) p.position = mod(p.position + effect.until, 2.0 * effect.until) - effect.until;
    p.size = mix(effect.size.x, effect.size.y, saturate(p.age)) * shortfall.z * taper;
    vec2 fades = vec2(p.age, 1.0 - p.age) / effect.fades;
    p.opacity = effect.opacity * taper * taper * saturate(fades.x) * saturate(fades.y)
              * saturate((1.0 - length(p.position) / effect.until) / FADING_RANGE);
    if (effect.wraps != 0u) p.opacity *= saturate(length(p.position) / (HOLLOW * effect.until) - 1.0);
    return p;
}

// A particle on the screen, in pixels.
struct Footprint {
    vec2 centre;
    float distance;  // Along the view axis.
    vec2 size;       // Across its motion and along it.
    vec2 heading;
    float opacity;
};

Footprint footprint_of(Particle p, Effect effect) {
    vec4 clip = views[0].clip_from_eye * vec4(p.position, 1.0), speed = views[0].clip_from_eye * vec4(p.velocity, 0.0);
    Footprint f;
    f.distance = max(clip.w, NEAR);
    f.centre = (clip.xy / f.distance * 0.5 + 0.5) * lens.size;
    vec2 motion = (speed.xy - clip.xy * (speed.w / f.distance)) / f.distance * 0.5 * lens.size;
    f.heading = length(motion) > 1e-3 ? normalize(motion) : vec2(0.0, -1.0);
    float pixels_a_metre = 1.0 / (f.distance * lens.pixel);
    float streak = min(length(motion), length(p.velocity) * pixels_a_metre) * effect.streak;
    vec2 size = p.size * pixels_a_metre + vec2(0.0, streak);
    f.size = max(size, NARROWEST);
    // It fades before it can fill the screen or cross the near plane.
    float clearance = saturate((clip.w - NEAR) / (0.5 * p.size + 4.0 * NEAR) - 0.5);
    f.opacity = p.opacity * clearance * (size.x * size.y) / (f.size.x * f.size.y);
    return f;
}
