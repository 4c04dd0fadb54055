// The kernels of cooperative.c.
#include <cooperative_groups.h>
namespace cg = cooperative_groups;

__global__ void rotate(int *values, int steps) {
    cg::grid_group grid = cg::this_grid();
    int i = grid.thread_rank(), from = (i + cg::this_thread_block().size() + 1) % grid.size();
    values[i] = i;
    for (int step = 0; step < steps; step++) {
        grid.sync();
        int value = values[from];
        cg::sync(grid);
        values[i] = value + 1;
    }
}

__global__ void sync_if_valid(int *is_valid) {
    cg::grid_group grid = cg::this_grid();
    if (grid.is_valid()) grid.sync();
    if (!grid.thread_rank()) *is_valid = grid.is_valid();
}

__global__ void leave_early(int block) {
    cg::this_grid().sync();
    if (blockIdx.x != block) cg::this_grid().sync();
}

__global__ void lack_a_sync(int *values) {
    int i = cg::this_grid().thread_rank();
    values[i] = i;
    cg::this_grid().sync();
    values[i] += values[(i + 32) % 96];
}

__global__ void __launch_bounds__(128) bounded(float *x) {
    __shared__ float tile[250];
    tile[threadIdx.x] = x[threadIdx.x];
    __syncthreads();
    x[threadIdx.x] = tile[127 - threadIdx.x];
}

#ifndef __KILN_CPU__
__global__ void hungry(float *x, int steps) {
    float own[100];
#pragma unroll
    for (int k = 0; k < 100; k++) own[k] = x[k];
    while (steps--)
#pragma unroll
        for (int k = 0; k < 100; k++) own[k] += own[(k + 1) % 100] * own[(k + 37) % 100];
#pragma unroll
    for (int k = 0; k < 100; k++) x[k] = own[k];
}
#endif

struct node {
    int value;
    node *next;
};

__global__ void make_lists(node **lists) {
    int i = cg::this_grid().thread_rank();
    for (int k = 0; k < i % 7; k++) lists[i] = new node{i, lists[i]};
}

__global__ void sum_lists(node **lists, int *sums) {
    int i = 127 - cg::this_grid().thread_rank();
    for (node *each = lists[i], *next; each; each = next) {
        sums[i] += each->value;
        next = each->next;
        delete each;
    }
}

__global__ void free_badly(int offset) {
    char *bytes = (char *)malloc(8);
    free(bytes + offset);
    free(bytes);
}

struct table {
    int of[8189];
};

__global__ void copy_table(int *out, table given) {
    int i = cg::this_grid().thread_rank();
    out[i] = given.of[i];
}
