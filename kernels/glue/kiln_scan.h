/* The device's half of scans, selections and sums by key: of all that needs a total of the items
 * before each one. runtime/program/prefix.c is the host's half.
 *
 * _Fold has `__type`, `__identity()` and `__combine(a, b)`, which need not commute. Every total is
 * a fixed tree of those calls, so no result depends on the schedule.
 *
 * On a GPU, one kernel runs with a block for each tile. On the CPU blocks should not wait for each
 * other, so a first kernel finds each block's total, and a second one uses those. */
#pragma once

#include "kiln_scan_abi.h"

/* The hidden last parameters of both kernels. The indices run from `start`, and a block has `share`
 * of them. `result` gets the total or the count. */
#define __KILN_PREFIX_PLAN                                                                         \
    long __kiln_first, long __kiln_count, long __kiln_share, void *__kiln_scratch,                 \
        void *__kiln_result, long __kiln_stage
/* Only a kernel that may raise runs in two stages. The others need no code for that. */
#ifdef __KILN_NEVER_RAISES
#define __KILN_STAGE ((void)__kiln_stage, __KILN_BOTH_STAGES)
#else
#define __KILN_STAGE __kiln_stage
#endif
#define __KILN_PREFIX_JOB                                                                          \
    __kiln_job {                                                                                   \
        __kiln_first, __kiln_count, __kiln_share, (char *)__kiln_scratch, __kiln_result,           \
            __KILN_STAGE                                                                           \
    }

struct __kiln_job {
    long __start, __count, __share;
    char *__scratch;
    void *__result;
    long __stage;
};

#define __KILN_INLINED static __device__ __forceinline__
#define __KILN_MEMBER __device__ __forceinline__
#if __KILN_WARP_SIZE == 64
typedef unsigned long long __kiln_lanes;
#else
typedef unsigned __kiln_lanes;
#endif
constexpr int __kiln_warp = __KILN_WARP_SIZE;
constexpr __kiln_lanes __kiln_all = ~__kiln_lanes(0);

__KILN_INLINED unsigned __kiln_own_lane() { return __kiln_own_thread<0>() % __kiln_warp; }
__KILN_INLINED int __kiln_count_lanes(__kiln_lanes __set) {
    return __kiln_warp == 64 ? __popcll(__set) : __popc(unsigned(__set));
}

/* A shuffle of any type. `__move` shuffles one word. */
template <class _Tp, class _Move> __KILN_INLINED _Tp __kiln_by_words(_Tp __x, _Move __move) {
    unsigned __words[(sizeof(_Tp) + 3) / 4] = {};
    memcpy(__words, &__x, sizeof __x);
#pragma unroll
    for (unsigned &__word : __words) __word = __move(__word);
    memcpy(&__x, __words, sizeof __x);
    return __x;
}
#define __KILN_SHUFFLE(function, x, where)                                                         \
    __kiln_by_words(x, [=](unsigned __word) { return function(__kiln_all, __word, where); })

/* A warp's running total over rows, each of which has one value in each lane. */
template <class _Fold> struct __kiln_warp_scan {
    typedef typename _Fold::__type _Tp;
    _Tp __total = _Fold::__identity();

    /* Returns the total of all that comes before this lane's value, or also includes it. */
    __KILN_MEMBER _Tp __next(_Tp __x, bool __is_inclusive = false) {
#pragma unroll(sizeof(_Tp) <= 32 ? 6 : 1)
        for (unsigned __by = 1; __by < __kiln_warp; __by *= 2) {
            _Tp __earlier = __KILN_SHUFFLE(__shfl_up_sync, __x, __by);
            if (__kiln_own_lane() >= __by) __x = _Fold::__combine(__earlier, __x);
        }
        _Tp __own = __KILN_SHUFFLE(__shfl_up_sync, __x, 1);
        if (!__kiln_own_lane()) __own = _Fold::__identity();
        __own = _Fold::__combine(__total, __is_inclusive ? __x : __own);
        __total = _Fold::__combine(__total, __KILN_SHUFFLE(__shfl_sync, __x, __kiln_warp - 1));
        return __own;
    }
};

struct __kiln_counting {
    typedef long __type;
    __KILN_INLINED long __identity() { return 0; }
    __KILN_INLINED long __combine(long __a, long __b) { return __a + __b; }
};

/* A selection gives an item of `from`, or with no such array the index itself. */
template <class _Tp>
__KILN_INLINED auto __kiln_take(_Tp &__to, const _Tp *__from, long __i, int)
    -> decltype(void(_Tp(__i) % 2)) {
    __to = __from ? __from[__i] : _Tp(__i);
}
template <class _Tp> __KILN_INLINED void __kiln_take(_Tp &__to, const _Tp *__from, long __i, long) {
    __to = __from[__i];
}

/* These define __kiln_scan and __kiln_select, and for the CPU their second passes. */
#ifdef __KILN_IN_TILES
#include "kiln_scan_tiles.h"
#else
#include "kiln_scan_shares.h"
#endif
