// Turns one digit's counts into places: after all lower digits, and after the same digit of earlier threads.
#include "particles/sort.glsl"

void main() {
    uint digit = gl_GlobalInvocationID.x, place = 0u;
    if (totals[digit] == 0u) return;
    for (uint lower = 0u; lower < digit; lower++) place += totals[lower];
    for (uint thread = 0u; thread < threads; thread++) {
        uint count = places[thread * DIGITS + digit];
        places[thread * DIGITS + digit] = place;
        place += count;
    }
}
