#include "common.h"

KERNEL(each_half_has_its_own_barrier) {
    __shared__ int s[128];
    s[T] = in[ID];
    __barrier_sync_count(1 + T / 64, 64);
    out[ID] = s[T ^ 63];
}
KERNEL(reads_the_other_half_after_its_own_barrier) {
    __shared__ int s[128];
    s[T] = in[ID];
    __barrier_sync_count(1 + T / 64, 64);
    out[ID] = s[T ^ 64]; // finds: data race
}
KERNEL(a_producer_only_arrives) {
    __shared__ int s[64];
    for (int round = 0; round < 3; round++) {
        if (T < 64) {
            if (round) __barrier_sync_count(2, 128);
            s[T] = in[ID] + round;
            __kiln_barrier_arrive(1, 128);
        } else {
            __barrier_sync_count(1, 128);
            out[ID] += s[127 - T];
            if (round < 2) __kiln_barrier_arrive(2, 128);
        }
    }
}
KERNEL(a_producer_writes_after_it_has_arrived) {
    __shared__ int s[64];
    if (T < 64) {
        s[T] = 0;
        __kiln_barrier_arrive(1, 128);
        s[T] = in[ID]; // finds: data race
    } else {
        __barrier_sync_count(1, 128);
        out[ID] = s[127 - T];
    }
}
KERNEL(one_thread_publishes_what_the_others_wrote) {
    __shared__ bool is_last;
    fresh[ID] = in[ID];
    __barrier_sync_count(1, 128);
    if (T == 0) {
        __threadfence();
        is_last = atomicAdd(out, 1) == 1;
    }
    __barrier_sync_count(1, 128);
    if (is_last) out[1 + T] = fresh[ID ^ 128];
}
KERNEL(all_fence_and_then_one_publishes) {
    __shared__ bool is_last;
    fresh[ID] = in[ID];
    __threadfence();
    __barrier_sync(1);
    if (T == 0) is_last = atomicAdd(out, 1) == 1;
    __barrier_sync(1);
    if (is_last) out[1 + T] = fresh[ID ^ 128];
}
KERNEL(the_halves_wait_for_each_other_at_different_barriers) {
    __barrier_sync_count(1 + T / 64, 128); // finds: barrier divergence
}
