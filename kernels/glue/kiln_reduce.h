/* The device's half of KILN_REDUCE. Each block reduces a contiguous part of the flattened range,
 * and a second pass reduces the blocks' results. The order depends only on the range and the grid.
 * _Fold has `__type`, `__identity()` and `__combine(a, b)`. Its `__seeks` is 1 for KILN_MAX, -1
 * for KILN_MIN, and otherwise 0. */
#pragma once

/* The kernel's hidden last parameters, in the order that runtime/program/reduction.c writes
 * them. */
#define __KILN_REDUCE_PLAN                                                                         \
    long __kiln_x, long __kiln_y, long __kiln_z, long __kiln_width, long __kiln_height,            \
        long __kiln_count, long __kiln_share
#define __KILN_REDUCE_RANGE                                                                        \
    {__kiln_x, __kiln_y, __kiln_z, __kiln_width, __kiln_height, __kiln_count, __kiln_share}

#define __KILN_REDUCE_INDICES_1(i) __KILN_UNUSED int64_t i
#define __KILN_REDUCE_INDICES_2(i, j) __KILN_REDUCE_INDICES_1(i), __KILN_REDUCE_INDICES_1(j)
#define __KILN_REDUCE_INDICES_3(i, j, k) __KILN_REDUCE_INDICES_2(i, j), __KILN_REDUCE_INDICES_1(k)

/* Follows the body, and is compiled away unless the body can end without a value. */
#define __KILN_REDUCE_END                                                                          \
    kiln_raise("the kernel's body ended without returning a value");                               \
    return __kiln_fold::__identity();
#ifndef __clang__
#pragma nv_diag_suppress code_is_unreachable
#endif

/* On the CPU a block is one warp, which runs as SIMD code with its sums in registers. */
#ifdef __KILN_CPU__
#define __KILN_REDUCE_THREADS(on_gpu) __KILN_WARP_SIZE
#else
#define __KILN_REDUCE_THREADS(on_gpu) on_gpu
#endif

/* What KILN_MIN and KILN_MAX start from. */
template <bool _Highest> struct __kiln_extreme {
    template <class _Tp> __device__ operator _Tp() const {
        if constexpr (_Tp(0.5) != _Tp(0) && _Tp(0.5) != _Tp(1)) {
            return _Highest ? __KILN_INFINITY : -__KILN_INFINITY;
        } else {
            constexpr bool __is_signed_type = _Tp(-1) < _Tp(1);
            constexpr unsigned long long __most =
                ~0ull >> (64 - 8 * sizeof(_Tp) + __is_signed_type);
            return _Tp(_Highest ? __most : __is_signed_type ? ~__most : 0);
        }
    }
};
#define kiln_highest_ __kiln_extreme<true>()
#define kiln_lowest_ __kiln_extreme<false>()

struct __kiln_flat_range {
    long __x, __y, __z, __width, __height, __count, __share;
};

template <class _Fold, int _Threads> struct __kiln_reduction {
    typedef typename _Fold::__type _Tp;
    static constexpr int __threads = _Threads;

    /* Values that a thread fetches before it folds them, so that their loads overlap. */
#ifdef __KILN_CPU__
    /* A warp of wider values already fills four registers, and reads faster in plain order. */
    static constexpr int __batch = sizeof(_Tp) <= 4 && !_Fold::__seeks ? 4 : 1;
    static constexpr long __short_row = _Threads / 2;
#else
    static constexpr int __batch = sizeof(_Tp) <= 8 ? 8 : sizeof(_Tp) <= 32 ? 4 : 1;
    static constexpr long __short_row = 2 * __batch * _Threads;
#endif

    /* A total that began as the identity is no NaN, so KILN_MIN and KILN_MAX need not test it. */
    static __device__ __forceinline__ _Tp __absorb(const _Tp &__total, const _Tp &__x) {
        if constexpr (_Fold::__seeks > 0)
            return __x > __total ? __x : __total;
        else if constexpr (_Fold::__seeks < 0)
            return __x < __total ? __x : __total;
        else
            return _Fold::__combine(__total, __x);
    }

    template <int _Count, class _Value>
    static __device__ __forceinline__ _Tp __pairwise(const _Value &__value, long __x) {
        if constexpr (_Count == 1) {
            return __value(__x);
        } else {
            _Tp __left = __pairwise<_Count / 2>(__value, __x);
            return _Fold::__combine(__left,
                                    __pairwise<_Count / 2>(__value, __x + _Count / 2 * _Threads));
        }
    }

    /* This thread's part of __length consecutive indices, which __value gets in rising order. */
    template <class _Value>
    static __device__ __forceinline__ void __row(_Tp &__total, const _Value &__value, long __x,
                                                 long __length) {
        long __done = 0;
#pragma unroll 1
        for (; __length - __done >= __batch * _Threads; __done += __batch * _Threads)
            __total = __absorb(__total,
                               __pairwise<__batch>(__value, __x + __done + __kiln_own_thread<0>()));
#ifdef __KILN_CPU__
        /* Masks are slow, so only the last step has one. */
#pragma unroll 1
        for (; __batch > 1 && __length - __done >= _Threads; __done += _Threads)
            __total = __absorb(__total, __value(__x + __done + __kiln_own_thread<0>()));
#endif
#pragma unroll 1
        for (; __done < __length; __done += _Threads)
            if (__kiln_own_thread<0>() < unsigned(__length - __done))
                __total = __absorb(__total, __value(__x + __done + __kiln_own_thread<0>()));
    }

    template <class _Value>
    static __device__ __forceinline__ void __by_rows(_Tp &__total, const _Value &__value,
                                                     const __kiln_flat_range &__r, long __first,
                                                     long __left) {
        long __line = __first / __r.__width, __x = __first % __r.__width;
        long __y = __line % __r.__height, __z = __line / __r.__height;
        while (__left) {
            long __length = __r.__width - __x < __left ? __r.__width - __x : __left;
            __row(
                __total, [&](long __at) { return __value(__at, __r.__y + __y, __r.__z + __z); },
                __r.__x + __x, __length);
            __left -= __length;
            __x = 0;
            if (++__y == __r.__height) __y = 0, __z++;
        }
    }

    /* For rows so short that threads would be idle. Each thread advances its position with carries,
     * to avoid divisions. */
    template <int _Axes, class _Value>
    static __device__ __forceinline__ void __across_rows(_Tp &__total, const _Value &__value,
                                                         const __kiln_flat_range &__r, long __first,
                                                         long __length) {
        unsigned __width = __r.__width, __ahead = __first % __width + __kiln_own_thread<0>();
        unsigned __x = __ahead % __width, __step_x = _Threads % __width;
        long __y = __first / __width + __ahead / __width, __step_y = _Threads / __width;
        long __z = 0, __step_z = 0;
        if constexpr (_Axes == 3) {
            __z = __y / __r.__height, __step_z = __step_y / __r.__height;
            __y %= __r.__height, __step_y %= __r.__height;
        }
        auto __next = [&](long) {
            _Tp __here = __value(__r.__x + __x, __r.__y + __y, __r.__z + __z);
            __x += __step_x, __y += __step_y, __z += __step_z;
            if (__x >= __width) __x -= __width, __y++;
            if (_Axes == 3 && __y >= __r.__height) __y -= __r.__height, __z++;
            return __here;
        };
        __row(__total, __next, 0, __length);
    }

    /* Thread 0 gets the block's total. */
    static __device__ __forceinline__ _Tp __gather(_Tp __total) {
#ifdef __KILN_CPU__
        if constexpr (sizeof(_Tp) <= 32) {
#pragma unroll
            for (unsigned __half = _Threads / 2; __half; __half /= 2)
                __total = __absorb(__total, __kiln_from_lane(__total, __kiln_lane() ^ __half));
            return __total;
        }
#endif
        __shared__
            __attribute__((__aligned__(alignof(_Tp)))) char __storage[_Threads * sizeof(_Tp)];
        _Tp *__totals = (_Tp *)__storage;
#pragma unroll(sizeof(_Tp) <= 32 ? 8 : 1)
        for (unsigned __half = _Threads / 2; __half; __half /= 2) {
            if (__kiln_own_thread<0>() >= __half && __kiln_own_thread<0>() < 2 * __half)
                __totals[__kiln_own_thread<0>()] = __total;
            __syncthreads();
            if (__kiln_own_thread<0>() < __half)
                __total = __absorb(__total, __totals[__kiln_own_thread<0>() + __half]);
        }
        return __total;
    }

#ifdef __KILN_CPU__
    /* Each block's result has cache lines of its own, or the cores would take them from each other.
     */
#define __KILN_PART(parts, at)                                                                     \
    (*(decltype(parts))((char *)(parts) + (at) * ((sizeof(_Tp) + 63) / 64 * 64)))
#else
#define __KILN_PART(parts, at) parts[at]
#endif

    static __device__ __forceinline__ void __store(_Tp *__out, _Tp __total) {
        __total = __gather(__total);
        if (__kiln_own_thread<0>() == 0) __KILN_PART(__out, __kiln_own_block<0>()) = __total;
    }

    /* __body is copied for each index, with the parameters that it holds. */
    template <int _Axes, class _Body>
    static __device__ __forceinline__ void __fold(_Tp *__out, const __kiln_flat_range &__r,
                                                  const _Body &__body) {
        auto __value = [&](long __x, __KILN_UNUSED long __y = 0, __KILN_UNUSED long __z = 0) {
            _Body __own = __body;
            if constexpr (_Axes == 1) return __own(__x);
            if constexpr (_Axes == 2) return __own(__x, __y);
            if constexpr (_Axes == 3) return __own(__x, __y, __z);
        };
        long __first = __kiln_own_block<0>() * __r.__share, __length = __r.__count - __first;
        if (__length > __r.__share) __length = __r.__share;
        _Tp __total = _Fold::__identity();
        if constexpr (_Axes == 1) {
            __row(__total, __value, __r.__x + __first, __length);
        } else if (__r.__width < __short_row) {
            __across_rows<_Axes>(__total, __value, __r, __first, __length);
        } else {
            __by_rows(__total, __value, __r, __first, __length);
        }
        __store(__out, __total);
    }

    static __device__ __forceinline__ void __finish(_Tp *__out, const _Tp *__parts, long __count) {
        _Tp __total = _Fold::__identity();
        __row(__total, [&](long __at) { return __KILN_PART(__parts, __at); }, 0, __count);
        __store(__out, __total);
    }
};
#undef __KILN_PART
