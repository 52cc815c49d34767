// One digit of a stable radix sort. Each thread takes a stretch of the entries, in order, and has its own count
// of each digit, so nothing depends on the order in which threads run.
#include "generated/particles.glsl"

layout(local_size_x = BATCH_SIZE) in;
layout(push_constant) uniform Push { uint packets, threads, digit_number; };

const uint DIGITS = 1u << DIGIT_BITS;

readonly buffer Unsorted { Entry unsorted[]; };
readonly buffer Lengths { uint lengths[]; };
readonly buffer Counted { Head head; };
// First how many entries of each digit each thread has, and after the scan where its next one goes.
buffer Places { uint totals[DIGITS]; uint places[]; };

// The first digit reads the packets' runs, gaps and all. Later ones read the same entries packed together.
uvec2 own_runs() {
    uint runs = digit_number == 0u ? packets : (head.found + PACKET_SIZE - 1u) / PACKET_SIZE;
    return min((gl_GlobalInvocationID.x + uvec2(0u, 1u)) * ((runs + threads - 1u) / threads), runs);
}

uint end_of(uint run) {
    return digit_number == 0u ? run * PACKET_SIZE + lengths[run] : min((run + 1u) * PACKET_SIZE, head.found);
}

uint digit_of(Entry entry) {
    return entry.key >> digit_number * DIGIT_BITS & DIGITS - 1u;
}

uint take_place(uint digit) {
    return places[gl_GlobalInvocationID.x * DIGITS + digit]++;
}
