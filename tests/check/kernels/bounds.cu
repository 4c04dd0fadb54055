#include "common.h"

KERNEL(writes_one_past_the_end) {
    out[ID + 1] = 1; // finds: out-of-bounds write
}
KERNEL(reads_one_before_the_start) {
    out[ID] = in[ID - 1]; // finds: out-of-bounds read
}
KERNEL(reads_one_byte_too_many) {
    if (!ID) out[0] = ((const char *)in)[1024]; // finds: out-of-bounds read
}
KERNEL(reaches_into_the_next_block) {
    if (!ID) out[fresh - out] = 1; // finds: out-of-bounds write
}
KERNEL(strays_far_away) {
    out[(long)in[ID] << 36] = 1; // finds: out-of-bounds write
}
KERNEL(walks_a_pointer_off_the_end) {
    const int *p = ID & 1 ? in : in + 200;
    int sum = 0;
    for (int k = 0; k < 57; k++) sum += *p++; // finds: out-of-bounds read
    out[ID] = sum;
}
KERNEL(searches_for_ever) {
    const int *p = in;
    while (*p != -1) p++; // finds: out-of-bounds read
    out[ID] = p - in;
}
KERNEL(overruns_into_the_next_shared_array) {
    __shared__ int first[128], second[128], third[128];
    first[T] = third[T] = 0;
    second[T + 1] = 1; // finds: out-of-bounds write
    __syncthreads();
    out[ID] = first[T] + third[T];
}
KERNEL(overruns_dynamic_shared_memory) {
    extern __shared__ double cells[];
    cells[T] = 1; // finds: out-of-bounds write
}
KERNEL(overruns_a_private_array) {
    int mine[4] = {1, 2, 3, 4}, other[4] = {};
    other[in[ID] % 4] = 1;
    out[ID] = mine[in[ID] % 5] + other[0]; // finds: out-of-bounds read
}
KERNEL(overruns_a_private_array_by_a_fixed_loop) {
    int mine[4];
    for (int k = 0; k <= 4; k++) mine[k] = k; // finds: out-of-bounds write
    out[ID] = mine[3];
}
struct view {
    int *data;
    int &operator[](int i) const { return data[i]; }
};
KERNEL(overruns_through_a_struct_and_a_lambda) {
    int mine[3] = {};
    view v{mine};
    auto put = [&](int i) { v[i] = 1; }; // finds: out-of-bounds write
    put(in[ID] % 4);
    out[ID] = mine[0];
}
int last_of(const int *p, int n) {
    return n ? last_of(p + 1, n - 1) / 2 + 1 : *p; // finds: out-of-bounds read
}
KERNEL(overruns_in_a_recursive_helper) { out[ID] = last_of(in + 250, 6); }
__constant__ int table[4] = {1, 2, 3, 4};
KERNEL(overruns_a_constant_table) {
    out[ID] = table[in[ID] % 5]; // finds: out-of-bounds read
}
KERNEL(overruns_with_an_atomic) {
    atomicAdd(&out[in[ID]], 1); // finds: out-of-bounds write
}
KERNEL(overruns_with_memcpy) {
    if (!ID) memcpy(out, in + 1, in[255] * 4); // finds: out-of-bounds read
}
KERNEL(loads_a_misaligned_vector) {
    int4 v = *(const int4 *)(in + 1); // finds: misaligned read
    out[ID] = v.y;
}
KERNEL(stores_a_misaligned_word) {
    if (!ID) *(int *)((char *)out + 2) = 1; // finds: misaligned write
}
KERNEL(misaligns_shared_memory) {
    extern __shared__ char bytes[];
    if (!T) *(double *)(bytes + 4) = 1; // finds: misaligned write
}
KERNEL(casts_const_away) {
    ((int *)in)[ID] = 0; // finds: write through a const parameter
}
KERNEL(writes_constant_memory) {
    if (!ID) table[in[0]] = 0; // finds: write to constant memory
}
KERNEL(follows_a_null_pointer) {
    out[ID] = **(int **)out; // finds: null pointer
}
KERNEL(reads_what_nothing_wrote) {
    out[ID] = fresh[ID]; // finds: uninitialised read
}
KERNEL(reads_a_word_with_one_byte_written) {
    *(char *)&fresh[ID] = 1;
    out[ID] = fresh[ID]; // finds: uninitialised read
}
KERNEL(adds_to_what_nothing_wrote) {
    atomicAdd(fresh, 1); // finds: uninitialised read
}
KERNEL(reads_shared_memory_that_only_another_block_wrote) {
    __shared__ int s[128];
    if (blockIdx.x == 0) s[T] = 1;
    __syncthreads();
    out[ID] = s[127 - T]; // finds: uninitialised read
}
KERNEL(writes_past_memory_from_the_heap) {
    int *own = new int[3];
    own[in[2]] = 1; // finds: out-of-bounds write
    delete[] own;
}
KERNEL(frees_heap_memory_that_others_may_still_read) {
    __shared__ int *common;
    if (T == 0) common = new int(1);
    __syncthreads();
    out[ID] = *common; // finds: use after free
    if (T == blockDim.x - 1) delete common;
}
KERNEL(frees_heap_memory_after_a_barrier) {
    __shared__ int *common;
    if (T == 0) common = new int(1);
    __syncthreads();
    out[ID] = *common;
    __syncthreads();
    if (T == blockDim.x - 1) delete common;
}
KERNEL(reads_heap_memory_after_freeing_it) {
    int *own = new int(T);
    for (int k = 0; k < 2; k++) {
        out[ID] += *own; // finds: use after free
        if (!k) delete own;
    }
}
