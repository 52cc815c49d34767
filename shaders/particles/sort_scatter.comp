#include "particles/sort.glsl"

writeonly buffer Sorted { Entry sorted[]; };

void main() {
    for (uvec2 runs = own_runs(); runs.x < runs.y; runs.x++) {
        for (uint at = runs.x * PACKET_SIZE, end = end_of(runs.x); at < end; at++) {
            Entry entry = unsorted[at];
            sorted[take_place(digit_of(entry))] = entry;
        }
    }
}
