// Integer hashes and the noise made from them. `scramble` and `derive` are those of util/hashing.py.

uint scramble(uint bits) {
    bits = (bits ^ bits >> 16) * 0x7FEB352Du;
    bits = (bits ^ bits >> 15) * 0x846CA68Bu;
    return bits ^ bits >> 16;
}

const uint GOLDEN_RATIO = 0x9E3779B9u;

uint derive(uint seed, uint key) {
    return scramble((seed ^ key) + GOLDEN_RATIO);
}

// Quicker than `derive`, and good enough for patterns.
uint hash_cell(ivec2 cell, uint seed) {
    uint bits = uint(cell.x) * 0x8DA6B343u + uint(cell.y) * 0xD8163841u + seed;
    bits = (bits ^ bits >> 15) * 0x846CA68Bu;
    return bits ^ bits >> 16;
}

// One of a hash's four bytes, as a number from 0 to 1.
float random(uint bits, int byte) {
    return float(int(bits >> 8 * byte & 255u)) * (1.0 / 255.0);
}

float bilinear(vec4 corners, vec2 at) {
    vec2 rows = mix(corners.xz, corners.yw, at.x);
    return mix(rows.x, rows.y, at.y);
}

// Smooth, from 0 to 1, with features one unit wide.
float value_noise(vec2 at, uint seed) {
    ivec2 cell = ivec2(floor(at));
    vec4 corners = vec4(random(hash_cell(cell, seed), 3), random(hash_cell(cell + ivec2(1, 0), seed), 3),
                        random(hash_cell(cell + ivec2(0, 1), seed), 3), random(hash_cell(cell + 1, seed), 3));
    vec2 within = fract(at);
    return bilinear(corners, within * within * (3.0 - 2.0 * within));
}
