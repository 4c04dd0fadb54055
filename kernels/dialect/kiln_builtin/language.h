/* CUDA's qualifiers, and the little of the C and C++ libraries that NVRTC declares by itself. */
#pragma once

#define __CUDACC__ 1
#define __CUDACC_RTC__ 1
#define __CUDACC_VER_MAJOR__ 13
#define __CUDACC_VER_MINOR__ 0
#define __CUDACC_VER_BUILD__ 0
#define CUDART_VERSION 13000

/* Clang defines these whatever the host. NVRTC never does. */
#undef __x86_64__
#undef __x86_64
#undef __amd64__
#undef __amd64
#undef __MMX__
#undef __SSE__
#undef __SSE2__

#define __host__ __attribute__((host))
#define __device__ __attribute__((device))
#define __global__ __attribute__((__global__))
#define __shared__ __attribute__((shared))
#define __constant__ __attribute__((constant))
#define __managed__ __attribute__((device))
#define __forceinline__ __inline__ __attribute__((__always_inline__))
#define __align__(bytes) __attribute__((__aligned__(bytes)))
#define __builtin_align__(bytes) __align__(bytes)
#define __launch_bounds__(...) __attribute__((launch_bounds(__VA_ARGS__)))
#define __grid_constant__
#define __inline_hint__
#define __nv_pure__
#define __no_return__ __attribute__((__noreturn__))
#define __prof_trigger(counter) ((void)0)
#define __maxnreg__(count)

#define NULL __null

typedef unsigned long size_t;
typedef long ptrdiff_t;
typedef long clock_t;

typedef unsigned long long cudaTextureObject_t, cudaSurfaceObject_t;
enum cudaSurfaceBoundaryMode { cudaBoundaryModeZero, cudaBoundaryModeClamp, cudaBoundaryModeTrap };

extern "C" int printf(const char *format, ...);

inline void *memcpy(void *to, const void *from, size_t bytes) {
    return __builtin_memcpy(to, from, bytes);
}
inline void *memset(void *to, int byte, size_t bytes) { return __builtin_memset(to, byte, bytes); }

inline void *operator new(size_t, void *place) noexcept { return place; }
inline void *operator new[](size_t, void *place) noexcept { return place; }

extern "C" inline void __cxa_pure_virtual() { __kiln_raise("a pure virtual function was called"); }

#define __trap() __kiln_raise("the kernel called __trap")
#define __brkpt() __kiln_raise("the kernel called __brkpt")

namespace __kiln {
template <class T> struct plain {
    typedef T type;
};
template <class T> struct plain<T &> {
    typedef T type;
};
template <class T> struct plain<T &&> {
    typedef T type;
};

/* A parameter of this type converts its argument and takes no part in deduction. */
template <class T> using given = typename plain<T>::type;
} // namespace __kiln

/* Clang does not accept alignas after an attribute, and __shared__ is one, so alignas becomes an
 * attribute too. To tell its two forms apart: __kiln_size(x) is a function type if x is a type, and
 * otherwise a number. */
typedef size_t __kiln_size;
template <class, class T> constexpr size_t __kiln_alignment() { return alignof(T); }
template <size_t bytes, class> constexpr size_t __kiln_alignment() { return bytes ? bytes : 1; }
#define alignas(...)                                                                               \
    __align__((__kiln_alignment<__kiln_size(__VA_ARGS__), __typeof__(__VA_ARGS__)>()))

namespace std {
template <class T> constexpr __kiln::given<T> &&move(T &&value) noexcept {
    return static_cast<__kiln::given<T> &&>(value);
}
template <class T> constexpr T &&forward(__kiln::given<T> &value) noexcept {
    return static_cast<T &&>(value);
}
template <class T> constexpr T &&forward(__kiln::given<T> &&value) noexcept {
    return static_cast<T &&>(value);
}

template <class T> class initializer_list {
    const T *first = nullptr;
    size_t count = 0;

  public:
    typedef T value_type;
    typedef const T *iterator, *const_iterator;
    constexpr size_t size() const noexcept { return count; }
    constexpr const T *begin() const noexcept { return first; }
    constexpr const T *end() const noexcept { return first + count; }
};
} // namespace std
