/* Prefix sums of FIRST from items of SECOND. FIRST is an unsigned or a floating type. `to` may be
 * `from`. */
#define __KILN_NEVER_RAISES
#include "kiln_scan.h"

typedef FIRST value;
typedef SECOND given;

struct adding {
    typedef value __type;
    /* For floats that is -0.0, since 0.0 + -0.0 is 0.0. */
    static __device__ value __identity() { return -value(0); }
    static __device__ value __combine(value a, value b) { return a + b; }
};

#define PARAMETERS value *to, const given *from, long is_inclusive, __KILN_PREFIX_PLAN

/* Sets the first item of an exclusive scan to 0.0, in place of the identity -0.0. The thread that
 * stored that item calls this afterwards. */
static __device__ void mend_first(value *to, bool is_first_block, bool is_inclusive) {
    if (is_first_block && threadIdx.x == 0 && !is_inclusive) *to = 0;
}

#ifdef __KILN_IN_TILES

__KILN_TILE_KERNEL(3) void scan(PARAMETERS) {
    __kiln_job job = __KILN_PREFIX_JOB;
    __kiln_scan_tile<adding> tile{job};
    value items[tile.__own];
    tile.__load(items, from, adding::__identity());
    __kiln_scan_items(tile, to, is_inclusive, items, from);
    mend_first(to, tile.__number == 0, is_inclusive);
}

#else

/* Addition commutes, so the first pass need only read, in any order. Its blocks are all whole. */
__KILN_PREFIX_KERNEL void scan_totals(PARAMETERS) {
    __kiln_job job = __KILN_PREFIX_JOB;
    __kiln_part<adding> part{job};
    value none = adding::__identity(), totals[4] = {none, none, none, none};
    for (long at = part.__first; at < part.__end; at += 4 * __kiln_warp)
        for (int k = 0; k < 4; k++) totals[k] += value(from[at + k * __kiln_warp + threadIdx.x]);
    __kiln_warp_scan<adding> lanes;
    lanes.__next((totals[0] + totals[1]) + (totals[2] + totals[3]));
    if (threadIdx.x == 0) part.__total_of(blockIdx.x) = lanes.__total;
}

__KILN_PREFIX_KERNEL void scan(PARAMETERS) {
    __kiln_job job = __KILN_PREFIX_JOB;
    __kiln_part<adding> part{job};
    /* This is kept apart from the running sum, or a large float would swallow each row's small
     * sum. */
    value start = part.__before();
    __kiln_warp_scan<adding> rows;
    part.__each_row([&](long at, bool is_inside) {
        value x = is_inside ? value(from[at + threadIdx.x]) : adding::__identity();
        x = start + rows.__next(x, is_inclusive);
        if (is_inside) to[at + threadIdx.x] = x;
    });
    mend_first(to, blockIdx.x == 0, is_inclusive);
    __syncwarp();
    if (part.__is_last && threadIdx.x == 0)
        *(value *)job.__result = is_inclusive ? to[job.__count - 1] : value(start + rows.__total);
}

#endif
