/* Folds and scans within runs of equal keys. Keys are of the type FIRST, and values of SECOND.
 * OPERATION is a kiln_operation. */
#define __KILN_NEVER_RAISES
#include "by_key_abi.h"
#include "kiln_scan.h"

#include <limits>

typedef FIRST key;
typedef SECOND value;

enum { SUM, MINIMUM, MAXIMUM };

/* Of some neighbouring items: how many runs start among them, and the fold of the last run. */
struct runs {
    long starts;
    value last;
#if SECOND_BYTES < 8
    char padding[8 - SECOND_BYTES] = {}; /* tiles send each other every byte */
#endif
};
static_assert(sizeof(runs) == BY_KEY_TOTAL_BYTES, "the host makes room for these");

typedef std::numeric_limits<value> limits;

static __device__ value nothing() {
    if (OPERATION == SUM) return -value(0);
    if (limits::has_infinity)
        return OPERATION == MINIMUM ? limits::infinity() : value(-limits::infinity());
    return OPERATION == MINIMUM ? limits::max() : limits::lowest();
}

/* `a` is never a NaN, so a minimum or a maximum skips those. */
static __device__ value fold(value a, value b) {
    return OPERATION == SUM ? value(a + b) : (OPERATION == MINIMUM ? b < a : b > a) ? b : a;
}

static __device__ value step(value so_far, bool is_start, value x) {
    return fold(is_start ? nothing() : so_far, x);
}

template <class Runs> struct joining_of {
    typedef Runs __type;
    static __device__ Runs __identity() { return {0, nothing()}; }
    static __device__ Runs __combine(Runs a, Runs b) {
        return {a.starts + b.starts, b.starts ? b.last : fold(a.last, b.last)};
    }
};
typedef joining_of<runs> joining;

static __device__ value scanned(long mode, bool is_start, value before, value through) {
    return mode == BY_KEY_INCLUSIVE ? through : is_start ? value(0) : before;
}

static __device__ void end_last_run(const __kiln_job &job, value *to, runs all) {
    to[all.starts - 1] = all.last;
    *(long *)job.__result = all.starts;
}

#define PARAMETERS                                                                                 \
    key *to_keys, value *to, const key *keys, const value *values, long mode, __KILN_PREFIX_PLAN

#ifdef __KILN_IN_TILES

constexpr int larger = sizeof(key) > sizeof(value) ? sizeof(key) : sizeof(value);
constexpr int rows = __KILN_BY_KEY_ROWS(larger), width = __KILN_BY_KEY_WIDTH(larger);

/* The same as `runs`, within a warp. */
struct few_runs {
    int starts;
    value last;
};

/* A thread's items, with a bit for each that starts a run, and the runs before each of its rows. */
struct part {
    __kiln_tile<joining, rows, width> tile;
    key keys[rows * width];
    value values[rows * width];
    unsigned starts;
    few_runs in_warp[rows];
    runs before_warp, all;

    __device__ __forceinline__ void find_starts(const key *from) {
        static_assert(rows * width <= 32, "each item has a bit");
        starts = tile.__start + tile.__first == 0;
#pragma unroll
        for (int first = 0; first < tile.__own; first += width) {
            int place = tile.__place(first), left = min(max(tile.__length - place, 0), width);
            key earlier = left && tile.__start + place ? from[tile.__start + place - 1] : key(0);
            unsigned found = keys[first] != earlier;
#pragma unroll
            for (int k = 1; k < width; k++)
                found |= unsigned(keys[first + k] != keys[first + k - 1]) << k;
            starts |= (found & ((1u << left) - 1)) << first;
        }
    }

    __device__ __forceinline__ void scan(const key *all_keys, const value *all_values) {
        tile.__load(keys, all_keys, key(0));
        tile.__load(values, all_values, nothing());
        find_starts(all_keys);
        __kiln_warp_scan<joining_of<few_runs>> lanes;
#pragma unroll
        for (int row = 0; row < rows; row++) {
            value last = nothing();
#pragma unroll
            for (int k = row * width; k < (row + 1) * width; k++)
                last = step(last, starts >> k & 1, values[k]);
            in_warp[row] =
                lanes.__next({__popc(starts >> row * width & ((1u << width) - 1)), last});
        }
        before_warp = tile.__before_warp({lanes.__total.starts, lanes.__total.last}, all);
    }

    __device__ __forceinline__ value last_before(int row) const {
        return joining::__combine(before_warp, {in_warp[row].starts, in_warp[row].last}).last;
    }
};

/* Where a run starts, the one before it ends. A warp collects those of a row in shared memory, so
 * that neighbouring lanes store them. It reads their keys again, to spare registers. */
static __device__ __forceinline__ void fold_row(key *to_keys, value *to, const key *keys,
                                                const part &own, int row) {
    __shared__ unsigned short places[__KILN_TILE_THREADS * width];
    __shared__ value all_values[__KILN_TILE_THREADS * width];
    unsigned lane = __kiln_own_lane(), room = (threadIdx.x - lane) * width;
    int earlier = __shfl_sync(__kiln_all, own.in_warp[row].starts, 0);
    unsigned slot = room + own.in_warp[row].starts - earlier;
    value so_far = own.last_before(row);
#pragma unroll
    for (int k = row * width; k < (row + 1) * width; k++) {
        if (own.starts >> k & 1) places[slot] = own.tile.__place(k), all_values[slot++] = so_far;
        so_far = step(so_far, own.starts >> k & 1, own.values[k]);
    }
    unsigned count = __shfl_sync(__kiln_all, slot, __kiln_warp - 1) - room;
    long first = own.before_warp.starts + earlier;
    __syncwarp();
#pragma unroll 1
    for (unsigned k = lane; k < count; k += __kiln_warp) {
        to_keys[first + k] = keys[own.tile.__start + places[room + k]];
        if (first + k) to[first + k - 1] = all_values[room + k];
    }
    __syncwarp();
}

__KILN_TILE_KERNEL(4) void reduce_by_key(PARAMETERS) {
    __kiln_job job = __KILN_PREFIX_JOB;
    part own{{job}};
    own.scan(keys, values);
    if (own.tile.__is_last && threadIdx.x == 0) end_last_run(job, to, own.all);
#pragma unroll
    for (int row = 0; row < rows; row++) fold_row(to_keys, to, keys, own, row);
}

__KILN_TILE_KERNEL(4) void scan_by_key(PARAMETERS) {
    __kiln_job job = __KILN_PREFIX_JOB;
    part own{{job}};
    own.scan(keys, values);
    value so_far;
#pragma unroll
    for (int k = 0; k < rows * width; k++) {
        value before = k % width ? so_far : own.last_before(k / width);
        so_far = step(before, own.starts >> k & 1, own.values[k]);
        own.values[k] = scanned(mode, own.starts >> k & 1, before, so_far);
    }
    own.tile.__store(to, own.values);
}

#else

/* Both passes run in blocks of one thread. Calls `visit(i, is_start, before, through)` with the
 * runs of the block so far, and returns those of the whole block. */
template <class Visit>
static __device__ runs walk(const __kiln_part<joining> &part, const key *keys, const value *values,
                            Visit visit) {
    runs so_far = joining::__identity();
    key earlier = keys[part.__first ? part.__first - 1 : 0];
    for (long i = part.__first; i < part.__end; i++) {
        bool is_start = (keys[i] != earlier) | !i;
        earlier = keys[i];
        runs through = {so_far.starts + is_start, step(so_far.last, is_start, values[i])};
        visit(i, is_start, so_far, through);
        so_far = through;
    }
    return so_far;
}

__KILN_PREFIX_KERNEL void by_key_totals(PARAMETERS) {
    __kiln_job job = __KILN_PREFIX_JOB;
    __kiln_part<joining> part{job};
    part.__total_of(blockIdx.x) = walk(part, keys, values, [](long, bool, runs, runs) {});
}

__KILN_PREFIX_KERNEL void reduce_by_key(PARAMETERS) {
    __kiln_job job = __KILN_PREFIX_JOB;
    __kiln_part<joining> part{job};
    runs start = part.__before();
    runs own = walk(part, keys, values, [&](long i, bool is_start, runs before, runs) {
        if (!is_start) return;
        before = joining::__combine(start, before);
        to_keys[before.starts] = keys[i];
        if (i) to[before.starts - 1] = before.last;
    });
    if (part.__is_last) end_last_run(job, to, joining::__combine(start, own));
}

__KILN_PREFIX_KERNEL void scan_by_key(PARAMETERS) {
    __kiln_job job = __KILN_PREFIX_JOB;
    __kiln_part<joining> part{job};
    runs start = part.__before();
    walk(part, keys, values, [&](long i, bool is_start, runs before, runs through) {
        to[i] = scanned(mode, is_start, joining::__combine(start, before).last,
                        joining::__combine(start, through).last);
    });
}

#endif
