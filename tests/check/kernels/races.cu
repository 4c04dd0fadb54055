#include "common.h"

KERNEL(reads_a_later_threads_shared_word) {
    __shared__ int s[128];
    s[T] = in[ID]; // finds: data race
    out[ID] = s[(T + 1) % 128];
}
KERNEL(reads_an_earlier_threads_shared_word) {
    __shared__ int s[128];
    s[T] = in[ID];
    if (T) out[ID] = s[T - 1]; // finds: data race
}
KERNEL(lacks_the_second_barrier_of_a_loop) {
    __shared__ int s[128];
    for (int k = 0; k < 2; k++) {
        s[T] = in[ID] + k;
        __syncthreads();
        out[ID] += s[127 - T]; // finds: data race
    }
}
KERNEL(overwrites_what_all_read_after_reading_it_last) {
    __shared__ int s;
    if (!T) s = 1;
    __syncthreads();
    out[ID] = s;
    if (T == 127) s = 2; // finds: data race
}
KERNEL(counts_on_lockstep_without_volatile) {
    __shared__ int s[128];
    s[T] = 1;
    __syncthreads();
    if (T < 16) s[T] += s[T + 16], s[T] += s[T + 8]; // finds: data race
}
KERNEL(syncs_only_the_warp) {
    __shared__ int s[128];
    s[T] = 1;
    __syncwarp();
    if (T >= 64) out[ID] = s[T - 64]; // finds: data race
}
KERNEL(syncs_only_half_the_warp) {
    __shared__ int s[128];
    s[T] = 1;
    if (LANE < 8) __syncwarp(0xff);
    else if (LANE < 16) __syncwarp(0xff00);
    if (LANE == 8) out[ID] = s[T - 1]; // finds: data race
}
KERNEL(adds_without_an_atomic) {
    out[0] += in[ID]; // finds: data race
}
KERNEL(stores_different_values) {
    if (!T) *(double *)out = blockIdx.x + 1; // finds: data race
}
KERNEL(reads_another_blocks_result) {
    out[ID] = 1;
    __syncthreads();
    if (blockIdx.x) fresh[ID] = out[T]; // finds: data race
}
KERNEL(updates_in_place_across_blocks) {
    int right = ID < 255 ? out[ID + 1] : 0;
    __syncthreads();
    out[ID] = right; // finds: data race
}
KERNEL(clears_a_counter_with_no_barrier) {
    __shared__ int count;
    if (!T) count = 0;
    atomicAdd(&count, 1); // finds: data race
}
KERNEL(reads_a_counter_with_no_barrier) {
    atomicAdd(&out[blockIdx.x], 1);
    if (T == 127) fresh[ID] = out[blockIdx.x]; // finds: data race
}
KERNEL(races_on_one_byte) {
    ((char *)out)[ID == 9 ? 8 : ID] = ID; // finds: data race
}
KERNEL(publishes_with_no_fence) {
    if (T) return;
    fresh[blockIdx.x] = 1;
    if (atomicAdd(out, 1)) out[1] = fresh[0]; // finds: data race
}
KERNEL(publishes_with_only_a_block_fence) {
    if (T) return;
    fresh[blockIdx.x] = 1;
    __threadfence_block();
    if (atomicAdd(out, 1)) out[1] = fresh[0]; // finds: data race
}
KERNEL(writes_after_the_fence) {
    if (T) return;
    __threadfence();
    fresh[blockIdx.x] = 1;
    if (atomicAdd(out, 1)) out[1] = fresh[0]; // finds: data race
}
KERNEL(takes_two_different_locks) {
    if (T) return;
    while (atomicCAS(&out[blockIdx.x], 0, 1)) {}
    out[2]++; // finds: data race
    __threadfence();
    atomicExch(&out[blockIdx.x], 0);
}
__device__ int total;
KERNEL(races_on_a_device_variable) {
    total += T; // finds: data race
}
KERNEL(waits_at_two_barriers) {
    if (T < 64) __syncthreads();
    else __syncthreads(); // finds: barrier divergence
}
KERNEL(loops_unevenly_round_a_barrier) {
    for (int k = T; k < 200; k += 128) __syncthreads();
    __syncthreads(); // finds: barrier divergence
}
KERNEL(names_lanes_that_skip_the_call) {
    int v = in[ID];
    if (LANE < 16) v = __shfl_sync(ALL, v, 0); // finds: warp mask mismatch
    out[ID] = v;
}
KERNEL(names_lanes_that_wait_at_a_barrier) {
    if (LANE) __syncwarp(); // finds: warp mask mismatch
    __syncthreads();
}
KERNEL(leaves_the_caller_out_of_the_mask) {
    out[ID] = __ballot_sync(0xffff, 1); // finds: warp mask mismatch
}
KERNEL(shuffles_from_lanes_that_returned) {
    if (ID >= 250) return;
    out[ID] = __shfl_down_sync(ALL, in[ID], 1); // finds: warp mask mismatch
}
