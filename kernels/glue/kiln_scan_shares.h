/* Part of kiln_scan.h: the two passes of the CPU, where a block is one warp or one thread. */
#pragma once

#define __KILN_PREFIX_KERNEL extern "C" __global__
#define __KILN_SELECT_KERNEL __KILN_PREFIX_KERNEL

/* A block's items, counted from the job's start. */
template <class _Fold> struct __kiln_part {
    typedef typename _Fold::__type _Tp;
    const __kiln_job &__job;
    long __block = __kiln_own_block<0>(), __first = __block * __job.__share;
    bool __is_last = __job.__count - __first <= __job.__share;
    long __end = __is_last ? __job.__count : __first + __job.__share;

    __KILN_MEMBER _Tp &__total_of(long __number) const {
        return *(_Tp *)(__job.__scratch + __number * __KILN_TOTAL_BYTES(sizeof(_Tp)));
    }
    /* For the second pass. */
    __KILN_MEMBER _Tp __before() const {
        _Tp __total = _Fold::__identity();
        for (long __k = 0; __k < __block; __k++)
            __total = _Fold::__combine(__total, __total_of(__k));
        return __total;
    }
    /* A selection's marks follow the totals: one word for each warp of items. */
    __KILN_MEMBER __kiln_lanes &__marks_at(long __at) const {
        return ((__kiln_lanes *)&__total_of(__kiln_grid_size<0>()))[size_t(__at) / __kiln_warp];
    }
    /* Calls `__visit(place, is_inside)` for each row. Masks are slow, so only the last has one. */
    template <class _Visit> __KILN_MEMBER void __each_row(_Visit __visit) const {
        long __at = __first;
        for (; __end - __at >= __kiln_warp; __at += __kiln_warp) __visit(__at, true);
        if (__at < __end) __visit(__at, __kiln_own_lane() < unsigned(__end - __at));
    }
};

/* The first pass scans each block by itself, so `__value` runs once for each index. */
template <class _Fold, class _Tp, class _Value>
__KILN_INLINED void __kiln_scan(const __kiln_job &__job, _Tp *__to, bool __is_inclusive,
                                _Value __value) {
    __kiln_part<_Fold> __part{__job};
    __kiln_warp_scan<_Fold> __scan;
    __part.__each_row([&](long __at, bool __is_inside) {
        long __i = __job.__start + __at + __kiln_own_lane();
        _Tp __x = __is_inside ? __value(__i) : _Fold::__identity();
        __x = __scan.__next(__x, __is_inclusive);
        if (__is_inside) __to[__i] = __x;
    });
    if (!__kiln_own_lane()) __part.__total_of(__part.__block) = __scan.__total;
}

template <class _Fold, class _Tp>
__KILN_INLINED void __kiln_finish_scan(const __kiln_job &__job, _Tp *__to, bool __is_inclusive) {
    __kiln_part<_Fold> __part{__job};
    _Tp __before = __part.__before();
    __to += __job.__start;
    if (__part.__block)
        __part.__each_row([&](long __at, bool __is_inside) {
            long __i = __at + __kiln_own_lane();
            if (__is_inside) __to[__i] = _Fold::__combine(__before, __to[__i]);
        });
    __syncwarp();
    if (__part.__is_last && !__kiln_own_lane())
        *(_Tp *)__job.__result =
            __is_inclusive && __job.__count
                ? __to[__job.__count - 1]
                : _Fold::__combine(__before, __part.__total_of(__part.__block));
}

template <class _Tp, class _Keeps>
__KILN_INLINED void __kiln_select(const __kiln_job &__job, _Tp *, const _Tp *, _Keeps __keeps) {
    __kiln_part<__kiln_counting> __part{__job};
    long __kept = 0;
    __part.__each_row([&](long __at, bool __is_inside) {
        __kiln_lanes __marks = __ballot_sync(
            __kiln_all, __is_inside && __keeps(__job.__start + __at + __kiln_own_lane()));
        if (!__kiln_own_lane()) __part.__marks_at(__at) = __marks;
        __kept += __kiln_count_lanes(__marks);
    });
    if (!__kiln_own_lane()) __part.__total_of(__part.__block) = __kept;
}

/* It runs in blocks of one thread. */
template <class _Tp>
__KILN_INLINED void __kiln_finish_select(const __kiln_job &__job, _Tp *__to, const _Tp *__from) {
    __kiln_part<__kiln_counting> __part{__job};
    long __kept = __part.__before();
    for (long __at = __part.__first; __at < __part.__end; __at += __kiln_warp)
        for (__kiln_lanes __marks = __part.__marks_at(__at); __marks; __marks &= __marks - 1)
            __kiln_take(__to[__kept++], __from, __job.__start + __at + __builtin_ctzll(__marks), 0);
    if (__part.__is_last) *(long *)__job.__result = __kept;
}

#define __KILN_FIRST_PASS(name) name##_totals
#define __KILN_SECOND_PASS(...) __VA_ARGS__
