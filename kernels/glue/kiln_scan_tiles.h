/* Part of kiln_scan.h: the single pass of a GPU.
 *
 * Blocks publish totals in levels: one for each tile, one for each warp's worth of tiles, and so
 * on. Write a tile's number in that base. Each digit then says how many totals of that level to
 * combine, to get the total of all earlier tiles. */
#pragma once

/* The number of blocks that must fit a compute unit limits each thread's registers. A user's scan
 * gets no such limit, since its type may be large. */
#define __KILN_TILE_KERNEL(blocks)                                                                 \
    extern "C" __launch_bounds__(__KILN_TILE_THREADS, blocks) __global__
#define __KILN_PREFIX_KERNEL __KILN_TILE_KERNEL(1)
#define __KILN_SELECT_KERNEL __KILN_TILE_KERNEL(4)

/* Each word has 32 bits of the total and a flag, so it needs no fence. It starts as zeros. */
template <class _Tp> struct __kiln_notice {
    static constexpr int __count = (sizeof(_Tp) + 3) / 4;
    volatile unsigned long long __words[__KILN_NOTICE_BYTES(sizeof(_Tp)) / 8];

    __KILN_MEMBER void __publish(_Tp __x) {
        unsigned __parts[__count] = {};
        memcpy(__parts, &__x, sizeof __x);
        for (int __k = 0; __k < __count; __k++) __words[__k] = 1ull << 32 | __parts[__k];
    }

    /* Leaves `__x` alone if it gives up because `__alarm` is set. That may be NULL. */
    __KILN_MEMBER void __await(_Tp &__x, const volatile unsigned *__alarm) const {
        unsigned __parts[__count];
        for (bool __is_whole = false; !__is_whole;) {
            __is_whole = true;
            for (int __k = 0; __k < __count; __k++) {
                unsigned long long __word = __words[__k];
                __is_whole &= __word >> 32 != 0;
                __parts[__k] = (unsigned)__word;
            }
            if (!__is_whole && __alarm && *__alarm) return;
        }
        memcpy(&__x, __parts, sizeof __x);
    }
};

template <class _Tp, int _Count> __KILN_INLINED _Tp *__kiln_shared() {
    __shared__ __attribute__((__aligned__(alignof(_Tp)))) char __bytes[_Count * sizeof(_Tp)];
    return (_Tp *)__bytes;
}

/* A raise in a scan's operator ends a thread that later tiles may wait for. So a raise sets its
 * stage's alarm, which tells them to give up. The block's shared memory says where that is. */
#define __KILN_ALARM (*__kiln_shared<volatile unsigned *, 1>())
#ifndef __KILN_CPU__
#define __kiln_raise(...) (*__KILN_ALARM = 1, __kiln_raise(__VA_ARGS__))
#endif

__KILN_INLINED volatile unsigned *__kiln_arm(__KILN_UNUSED const __kiln_job &__job) {
#ifndef __KILN_CPU__
    if (__job.__stage != __KILN_BOTH_STAGES)
        return __KILN_ALARM = (unsigned *)__job.__scratch + __job.__stage;
#endif
    return nullptr;
}

/* No block may wait for one that is not running. NVIDIA's GPUs start blocks in order, which CUB's
 * scans also rely on. Elsewhere, blocks take tiles as they start. */
__KILN_INLINED unsigned __kiln_take_tile(__KILN_UNUSED unsigned *__tickets) {
#ifdef __clang__
    __shared__ unsigned __tile;
    if (!__kiln_own_thread<0>()) __tile = atomicAdd(__tickets, 1u);
    __syncthreads();
    return __tile;
#else
    return __kiln_own_block<0>();
#endif
}

/* A block's items. Each warp has _Rows rows, in which each lane has _Width neighbours. */
template <class _Fold, int _Rows, int _Width> struct __kiln_tile {
    typedef typename _Fold::__type _Tp;
    typedef __kiln_notice<_Tp> _Notice;
    static constexpr int __own = _Rows * _Width, __items = __own * __KILN_TILE_THREADS;
    static constexpr int __warps = __KILN_TILE_THREADS / __kiln_warp;
    static constexpr int __digit_bits = __kiln_warp == 64 ? 6 : 5, __levels = 7;

    const __kiln_job &__job;
    unsigned __number = __job.__stage == __KILN_BODY_STAGE
                            ? __kiln_own_block<0>()
                            : __kiln_take_tile((unsigned *)__job.__scratch);
    volatile unsigned *__alarm = __kiln_arm(__job);
    unsigned __warp = __kiln_own_thread<0>() / __kiln_warp;
    long __start = __job.__start + (long)__number * __items;
    bool __is_last = __number + 1 == __kiln_grid_size<0>();
    int __length = __is_last ? int(__job.__start + __job.__count - __start) : __items;
    int __first = (__warp * _Rows * __kiln_warp + __kiln_own_lane()) * _Width;

    /* Where this thread's item `k` is in the tile. */
    __KILN_MEMBER int __place(int __k) const {
        return __first + __k / _Width * __kiln_warp * _Width + __k % _Width;
    }

    __KILN_MEMBER bool __has_body_for(int __k) const {
        return __k < __own && __place(__k) < __length && __job.__stage != __KILN_LAST_STAGE;
    }

    template <class _Item> static constexpr size_t __run_bytes = _Width * sizeof(_Item);
    template <class _Item>
    static constexpr size_t __alignment = __run_bytes<_Item> % 16 == 0  ? 16
                                          : __run_bytes<_Item> % 8 == 0 ? 8
                                          : __run_bytes<_Item> % 4 == 0 ? 4
                                                                        : 1;
    template <class _Item> struct alignas(_Item) alignas(__alignment<_Item>) __run {
        _Item __of[_Width];
    };
    template <class _Item> __KILN_MEMBER bool __has_runs(const _Item *__array) const {
        return __length == __items && size_t(__array + __start) % alignof(__run<_Item>) == 0;
    }

    /* Blocks that wait for each other leave the memory idle. So before it waits, each asks the
     * cache for the tile that lies 8 MiB ahead. Earlier GPUs have too small a cache. */
    template <class _Item> __KILN_MEMBER void __prefetch(__KILN_UNUSED const _Item *__array) const {
#if __CUDA_ARCH__ >= 900 && !defined(__clang__)
        constexpr size_t __line = 128, __bytes = __items * sizeof(_Item),
                         __ahead = (8 << 20) / __bytes;
        if (sizeof(_Item) > 16 || !__array || __number + __ahead + 1 >= __kiln_grid_size<0>())
            return;
        const char *__later = (const char *)(__array + __start) + __ahead * __bytes;
#pragma unroll
        for (size_t __row = 0; __row < __bytes; __row += __KILN_TILE_THREADS * __line)
            if (size_t __at = __row + __kiln_own_thread<0>() * __line; __at < __bytes)
                asm volatile("prefetch.global.L2 [%0];" ::"l"(__later + __at));
#endif
    }

    template <class _Item, class _Given>
    __KILN_MEMBER void __load(_Item (&__to)[__own], const _Given *__from, _Item __filler) const {
        if (__has_runs(__from)) {
#pragma unroll
            for (int __k = 0; __k < __own; __k += _Width) {
                auto __got = *(const __run<_Given> *)(__from + __start + __place(__k));
#pragma unroll
                for (int __n = 0; __n < _Width; __n++) __to[__k + __n] = __got.__of[__n];
            }
            return;
        }
#pragma unroll
        for (int __k = 0; __k < __own; __k++)
            __to[__k] = __place(__k) < __length ? _Item(__from[__start + __place(__k)]) : __filler;
    }

    /* NVRTC would split a plain assignment, to share its stores with those of a partial tile. */
    template <class _Run> __KILN_INLINED void __store_run(_Run *__to, _Run __given) {
#ifndef __clang__
        if constexpr (alignof(_Run) >= 16) {
            unsigned __w[sizeof __given / 4];
            memcpy(__w, &__given, sizeof __given);
#pragma unroll
            for (unsigned __k = 0; __k < sizeof __given / 4; __k += 4)
                asm volatile(
                    "st.global.v4.u32 [%0], {%1, %2, %3, %4};" ::"l"((unsigned *)__to + __k),
                    "r"(__w[__k]), "r"(__w[__k + 1]), "r"(__w[__k + 2]), "r"(__w[__k + 3])
                    : "memory");
            return;
        }
#endif
        *__to = __given;
    }

    template <class _Item>
    __KILN_MEMBER void __store(_Item *__to, const _Item (&__from)[__own]) const {
        if (__has_runs(__to)) {
#pragma unroll
            for (int __k = 0; __k < __own; __k += _Width) {
                __run<_Item> __given;
#pragma unroll
                for (int __n = 0; __n < _Width; __n++) __given.__of[__n] = __from[__k + __n];
                __store_run((__run<_Item> *)(__to + __start + __place(__k)), __given);
            }
            return;
        }
#pragma unroll
        for (int __k = 0; __k < __own; __k++)
            if (__place(__k) < __length) __to[__start + __place(__k)] = __from[__k];
    }

    /* The first notice's room has the tickets and the alarms. */
    __KILN_MEMBER _Notice *__level_start(int __level) const {
        _Notice *__board = (_Notice *)__job.__scratch + 1;
        for (int __below = 0; __below < __level; __below++)
            __board += (unsigned long long)__kiln_grid_size<0>() >> __digit_bits * __below;
        return __board;
    }

    /* Lane 0 gets the total of the earlier groups that this level has in the tile's next group. */
    __KILN_MEMBER _Tp __await_level(int __level) const {
        unsigned __group = (unsigned long long)__number >> __digit_bits * __level;
        unsigned __digit = __group % __kiln_warp, __lane = __kiln_own_lane();
        _Tp __part = _Fold::__identity();
        if (!__digit) return __part;
        if (__lane < __digit)
            __level_start(__level)[__group - __digit + __lane].__await(__part, __alarm);
#pragma unroll(sizeof(_Tp) <= 32 ? 6 : 1)
        for (unsigned __by = 1; __by < __kiln_warp; __by *= 2) {
            _Tp __later = __KILN_SHUFFLE(__shfl_down_sync, __part, __by);
            if (__lane + __by < __kiln_warp) __part = _Fold::__combine(__part, __later);
        }
        return __part;
    }

    __KILN_MEMBER _Tp __look_back(_Tp __in_tile, _Tp *__level_totals) const {
        bool __closes_group = !__kiln_own_thread<0>();
        if (__closes_group) __level_start(0)[__number].__publish(__in_tile);
        for (int __level = __warp; __level < __levels; __level += __warps) {
            _Tp __part = __await_level(__level);
            if (!__kiln_own_lane()) __level_totals[__level] = __part;
            /* Publish this before the barrier. After it, each group of tiles would wait for the
             * group before. */
            if (__closes_group && !__level && __number % __kiln_warp == __kiln_warp - 1)
                __level_start(1)[__number / __kiln_warp].__publish(
                    _Fold::__combine(__part, __in_tile));
        }
        __syncthreads();
        _Tp __before = _Fold::__identity();
        unsigned __group = __number;
#pragma unroll(sizeof(_Tp) <= 32 ? __levels : 1)
        for (int __level = 0; __level < __levels; __level++) {
            __before = _Fold::__combine(__level_totals[__level], __before);
            __closes_group &= __group % __kiln_warp == __kiln_warp - 1;
            __group /= __kiln_warp;
            if (__closes_group && __level)
                __level_start(__level + 1)[__group].__publish(
                    _Fold::__combine(__before, __in_tile));
        }
        return __before;
    }

    /* Takes the total of this warp's items, and returns that of all before them. `__through` gets
     * the total up to the end of the tile. `__input` is an array to prefetch. */
    template <class _Item = char>
    __KILN_MEMBER _Tp __before_warp(_Tp __in_warp, _Tp &__through,
                                    const _Item *__input = nullptr) const {
        _Tp *__totals = __kiln_shared<_Tp, __warps + __levels>();
        if (!__kiln_own_lane()) __totals[__warp] = __in_warp;
        __syncthreads();
        __prefetch(__input);
        _Tp __in_tile = _Fold::__identity(), __before = __in_tile;
#pragma unroll(sizeof(_Tp) <= 32 ? __warps : 1)
        for (unsigned __each = 0; __each < __warps; __each++) {
            if (__each == __warp) __before = __in_tile;
            __in_tile = _Fold::__combine(__in_tile, __totals[__each]);
        }
        _Tp __earlier = __look_back(__in_tile, __totals + __warps);
        __through = _Fold::__combine(__earlier, __in_tile);
        return _Fold::__combine(__earlier, __before);
    }
};

template <class _Fold, class _Tp = typename _Fold::__type>
using __kiln_scan_tile =
    __kiln_tile<_Fold, __KILN_SCAN_ROWS(sizeof(_Tp)), __KILN_SCAN_WIDTH(sizeof(_Tp))>;

/* Scans items that the threads have loaded, and stores them and the total. */
template <class _Fold, int _Rows, int _Width, class _Tp, class _Item = char>
__KILN_INLINED void __kiln_scan_items(const __kiln_tile<_Fold, _Rows, _Width> &__tile, _Tp *__to,
                                      bool __is_inclusive, _Tp (&__items)[_Rows * _Width],
                                      const _Item *__input = nullptr) {
    __kiln_warp_scan<_Fold> __scan;
#pragma unroll
    for (int __row = 0; __row < _Rows; __row++) {
        _Tp *__run = __items + __row * _Width,
            __through[_Width + 1] = {_Fold::__identity(), *__run};
#pragma unroll
        for (int __k = 1; __k < _Width; __k++)
            __through[__k + 1] = _Fold::__combine(__through[__k], __run[__k]);
        _Tp __before = __scan.__next(__through[_Width]);
#pragma unroll
        for (int __k = 0; __k < _Width; __k++)
            __run[__k] =
                _Fold::__combine(__before, __is_inclusive ? __through[__k + 1] : __through[__k]);
    }
    _Tp __total = __scan.__total, __before = __tile.__before_warp(__total, __total, __input);
#pragma unroll
    for (_Tp &__item : __items) __item = _Fold::__combine(__before, __item);
    __tile.__store(__to, __items);
    if (!__tile.__is_last) return;
    __syncthreads();
    if (!__kiln_own_thread<0>())
        *(_Tp *)__tile.__job.__result = __is_inclusive && __tile.__length
                                            ? __to[__tile.__start + __tile.__length - 1]
                                            : __total;
}

template <class _Fold, class _Tp, class _Value>
__KILN_INLINED void __kiln_scan(const __kiln_job &__job, _Tp *__to, bool __is_inclusive,
                                _Value __value) {
    __kiln_scan_tile<_Fold> __tile{__job};
    _Tp __items[__tile.__own];
    if (__tile.__length == __tile.__items && __job.__stage == __KILN_BOTH_STAGES) {
#pragma unroll
        for (int __k = 0; __k < __tile.__own; __k++)
            __items[__k] = __value(__tile.__start + __tile.__place(__k));
    } else {
        /* The values pass through the output, which spares further copies of their code. */
#pragma unroll 1
        for (int __k = 0; __tile.__has_body_for(__k); __k++)
            __to[__tile.__start + __tile.__place(__k)] =
                __value(__tile.__start + __tile.__place(__k));
        if (__job.__stage == __KILN_BODY_STAGE) return;
        __tile.__load(__items, __to, _Fold::__identity());
    }
    __kiln_scan_items(__tile, __to, __is_inclusive, __items);
}

template <class _Tp, class _Keeps>
__KILN_INLINED void __kiln_select(const __kiln_job &__job, _Tp *__to, const _Tp *__from,
                                  _Keeps __keeps) {
    constexpr int __rows = __KILN_SELECT_ROWS(sizeof(_Tp));
    /* Small items load while the counts travel. Large ones go straight to their places. */
    constexpr bool __holds = sizeof(_Tp) <= 16;
    __kiln_tile<__kiln_counting, __rows, 1> __tile{__job};
    long __first = __tile.__start + __tile.__first;
    _Tp __items[__holds ? __rows : 1];
    unsigned __marks = 0;
    if (__tile.__length == __tile.__items && __job.__stage == __KILN_BOTH_STAGES) {
#pragma unroll
        for (int __k = 0; __holds && __k < __rows; __k++)
            __kiln_take(__items[__k], __from, __first + __k * __kiln_warp, 0);
#pragma unroll
        for (int __k = 0; __k < __rows; __k++)
            __marks |= unsigned(bool(__keeps(__first + __k * __kiln_warp))) << __k;
    } else {
#pragma unroll
        for (int __k = 0; __holds && __k < __rows; __k++)
            if (__tile.__place(__k) < __tile.__length)
                __kiln_take(__items[__k], __from, __first + __k * __kiln_warp, 0);
#pragma unroll 1
        for (int __k = 0; __tile.__has_body_for(__k); __k++)
            __marks |= unsigned(bool(__keeps(__first + __k * __kiln_warp))) << __k;
        /* Between the stages, each thread's marks lie behind the notices. */
        unsigned *__saved = (unsigned *)__tile.__level_start(__tile.__levels) +
                            (size_t)__tile.__number * __KILN_TILE_THREADS + __kiln_own_thread<0>();
        if (__job.__stage == __KILN_BODY_STAGE) return void(*__saved = __marks);
        if (__job.__stage == __KILN_LAST_STAGE) __marks = *__saved;
    }
    unsigned __in_warp = __popc(__marks), __kept = 0;
#pragma unroll
    for (int __flip = 1; __flip < __kiln_warp; __flip *= 2)
        __in_warp += __shfl_xor_sync(__kiln_all, __in_warp, __flip);
    long __total;
    __to += __tile.__before_warp(__in_warp, __total, __from);
    if (__tile.__is_last && !__kiln_own_thread<0>()) *(long *)__job.__result = __total;
#ifndef __clang__
    asm("" : "+l"(__to)); /* or NVRTC would repeat that addition for each item */
#endif
    __kiln_lanes __earlier = (__kiln_lanes(1) << __kiln_own_lane()) - 1;
#pragma unroll(__holds ? __rows : 1)
    for (int __k = 0; __k < __rows; __k++) {
        bool __is_kept = __marks & 1u << __k;
        __kiln_lanes __keeping = __ballot_sync(__kiln_all, __is_kept);
        _Tp *__place = __to + (__kept + __kiln_count_lanes(__keeping & __earlier));
        if (__is_kept && __holds) *__place = __items[__holds ? __k : 0];
        if (__is_kept && !__holds) __kiln_take(*__place, __from, __first + __k * __kiln_warp, 0);
        __kept += __kiln_count_lanes(__keeping);
    }
}

#define __KILN_FIRST_PASS(name) name
#define __KILN_SECOND_PASS(...)
