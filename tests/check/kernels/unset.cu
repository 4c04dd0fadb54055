#include "common.h"

struct bits {
    unsigned kind : 3, id : 9;
};
struct particle {
    float x, y;
    int cell;
};
int half_of(int x) { if (x > 5) return x / 2; }

KERNEL(sums_from_nothing) {
    int sum;
    for (int j = 0; j < 4; j++) sum += in[j];
    out[ID] = sum; // finds: use of an unset value
}
KERNEL(sets_a_variable_on_one_path_only) {
    int sign;
    if (in[ID] > 1) sign = 1;
    out[ID] = sign; // finds: use of an unset value
}
KERNEL(branches_on_an_unset_flag) {
    bool found;
    if (in[ID] == 7) found = true;
    if (found) out[ID] = 1; // finds: use of an unset value
}
KERNEL(indexes_with_an_unset_value) {
    int best;
    for (int j = 0; j < T % 4; j++) best = j;
    out[ID] = in[best]; // finds: use of an unset value
}
KERNEL(keeps_a_value_from_the_last_round_of_a_loop) {
    for (int j = 0; j < in[1]; j++) {
        int x;
        if (j == 0) x = 1;
        out[ID] += x; // finds: use of an unset value
    }
}
KERNEL(uses_a_member_that_nothing_set) {
    particle p, q;
    p.x = p.y = 1;
    q = p;
    out[ID] = sqrtf(q.cell); // finds: use of an unset value
}
KERNEL(uses_a_member_that_nothing_set_in_shared_memory) {
    __shared__ uint4 s[128];
    s[T].x = 1;
    uint4 v = s[T]; // finds: uninitialised read
    out[ID] = v.w;
}
KERNEL(uses_a_bit_field_that_nothing_set) {
    __shared__ bits s[128];
    s[T].kind = 1;
    out[ID] = s[T].id; // finds: uninitialised read
}
KERNEL(reads_past_what_it_put_in_a_private_array) {
    int mine[8];
    for (int j = 0; j < in[2]; j++) mine[j] = j;
    out[ID] = mine[T % 4]; // finds: uninitialised read
}
KERNEL(passes_unwritten_memory_through_two_arrays) {
    __shared__ int s[128];
    int mine[8];
    for (int j = 0; j < in[7]; j++) mine[j] = fresh[j]; // finds: uninitialised read
    s[T] = mine[T % 8];
    __syncthreads();
    out[ID] = s[127 - T];
}
KERNEL(passes_unwritten_memory_through_a_fixed_item) {
    int mine[8];
    mine[3] = fresh[ID]; // finds: uninitialised read
    mine[in[0]] = 1;
    out[ID] = mine[3];
}
KERNEL(passes_unwritten_memory_on_to_an_atomic) {
    __shared__ int s[128];
    s[T] = fresh[ID]; // finds: uninitialised read
    atomicAdd(s + T, 1);
}
KERNEL(passes_an_unwritten_struct_through_shared_memory) {
    __shared__ int4 s[128];
    s[T] = ((int4 *)fresh)[T % 64]; // finds: uninitialised read
    out[ID] = s[T].z;
}
KERNEL(passes_an_unset_variable_through_shared_memory) {
    __shared__ int s[128];
    int x;
    if (T) x = 1;
    s[T] = x;
    __syncthreads();
    out[ID] = s[0]; // finds: use of an unset value
}
KERNEL(counts_unset_votes_at_a_barrier) {
    int vote;
    if (T < 5) vote = 1;
    out[ID] = __syncthreads_count(vote); // finds: use of an unset value
}
KERNEL(uses_a_result_that_was_never_returned) {
    out[ID] = half_of(in[ID]); // finds: use of an unset value
}
KERNEL(broadcasts_from_the_wrong_lane) {
    int ticket;
    if (LANE == 0) ticket = in[ID];
    out[ID] = __shfl_sync(ALL, ticket, 1); // finds: use of an unset value
}
KERNEL(adds_an_unset_value_atomically) {
    int step;
    atomicAdd(out, step); // finds: use of an unset value
}
KERNEL(prints_an_unset_value) {
    int count;
    if (ID == 0) printf("%.0d", count); // finds: use of an unset value
}
KERNEL(copies_vectors_that_nothing_wrote) {
    if (ID >= 64) return;
    int4 v = ((int4 *)fresh)[ID]; // finds: uninitialised read
    ((int4 *)out)[ID] = v;
}
KERNEL(uses_a_lane_outside_the_mask) {
    if (LANE >= 16) return;
    int v = __shfl_down_sync(0xffff, in[ID], 8); // finds: warp mask mismatch
    out[ID] = v;
}
KERNEL(divides_by_zero) {
    out[ID] = 5 / (in[ID] & 1); // finds: division by zero
}
KERNEL(takes_a_long_remainder_by_zero) {
    out[ID] = 5ll % out[ID]; // finds: division by zero
}

KERNEL(broadcasts_what_one_lane_set) {
    double weight;
    if (LANE == 0) weight = in[ID];
    out[ID] = __shfl_sync(ALL, weight, 0);
}
KERNEL(writes_bit_fields_one_by_one) {
    __shared__ bits s[128];
    bits mine, *global = (bits *)fresh + ID;
    s[T].kind = mine.kind = global->kind = 5;
    out[ID] = s[T].kind + mine.kind + global->kind;
    global->id = T;
}
KERNEL(loads_a_tile_with_holes_and_leaves_them_out) {
    __shared__ int s[128], t[128];
    if (T < 100) s[T] = 1;
    t[T] = max(2 * s[T], 0);
    __syncthreads();
    int v = t[127 - T];
    out[ID] = T >= 28 ? v : 0;
    if (v > 0 && T >= 28) fresh[ID] = 1;
}
KERNEL(copies_a_struct_that_is_partly_set) {
    particle p;
    p.x = 1;
    if (ID < 80) ((particle *)fresh)[ID] = p;
}
KERNEL(drops_what_it_got_from_outside_the_mask) {
    if (LANE >= 16) return;
    int v = __shfl_down_sync(0xffff, in[ID], 8);
    out[ID] = LANE < 8 ? v : 0;
}
KERNEL(ignores_a_result_that_was_never_returned) {
    half_of(in[ID]);
}
KERNEL(guards_a_division) {
    out[ID] = in[ID] & 1 ? 5 / (in[ID] & 1) : 0;
}
int tally(particle p, const int *mine, int n) { return n ? tally(p, mine, n - 1) / 2 + p.cell + mine[n] : 0; }
KERNEL(passes_partly_set_things_to_a_recursive_function) {
    particle p;
    int mine[9];
    p.cell = mine[1] = mine[2] = 1;
    out[ID] = tally(p, mine, in[1]);
}
KERNEL(uses_fresh_memory_from_the_heap) {
    int *own = (int *)malloc(sizeof *own);
    if (*own) out[ID] = 1; // finds: uninitialised read
    free(own);
}
