#include "particles/sort.glsl"

void main() {
    for (uvec2 runs = own_runs(); runs.x < runs.y; runs.x++) {
        for (uint at = runs.x * PACKET_SIZE, end = end_of(runs.x); at < end; at++) {
            uint digit = digit_of(unsorted[at]);
            take_place(digit);
            atomicAdd(totals[digit], 1u);
        }
    }
}
