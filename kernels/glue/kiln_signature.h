/* NVRTC reports nothing about a kernel's parameters, but it does give the mangled name of a
 * template instance. These templates put all that a kiln_param needs into such a name, which
 * jit/rtc/signature.c reads. */
#pragma once

namespace __kiln_types {

enum { none, boolean, signed_integer, unsigned_integer, floating, pointer, other }; /* kiln_kind */

template <int n> struct number {
    static constexpr int value = n;
};

template <class T, bool = __is_enum(T)> struct kind : number<other> {};
template <class T> struct kind<T, true> : kind<__underlying_type(T)> {};
template <class T> struct kind<T *, false> : number<pointer> {};
template <> struct kind<void> : number<none> {};
template <> struct kind<bool> : number<boolean> {};
template <> struct kind<char> : number<(char(-1) < 0 ? signed_integer : unsigned_integer)> {};
template <> struct kind<signed char> : number<signed_integer> {};
template <> struct kind<short> : number<signed_integer> {};
template <> struct kind<int> : number<signed_integer> {};
template <> struct kind<long> : number<signed_integer> {};
template <> struct kind<long long> : number<signed_integer> {};
template <> struct kind<unsigned char> : number<unsigned_integer> {};
template <> struct kind<unsigned short> : number<unsigned_integer> {};
template <> struct kind<unsigned> : number<unsigned_integer> {};
template <> struct kind<unsigned long> : number<unsigned_integer> {};
template <> struct kind<unsigned long long> : number<unsigned_integer> {};
template <> struct kind<float> : number<floating> {};
template <> struct kind<double> : number<floating> {};

template <class T, class = void> struct size : number<0> {};
template <class T> struct size<T, decltype(void(sizeof(T)))> : number<sizeof(T)> {};
template <> struct size<void> : number<0> {};

template <class T> struct plain : number<0> {
    using type = T;
};
template <class T> struct plain<const T> : number<1> {
    using type = T;
};
template <class T> struct plain<volatile T> : plain<T> {};
template <class T> struct plain<const volatile T> : plain<const T> {};

template <int... facts> struct param {};
template <class Facts, class T> struct typed {};

template <class T, class Pointee>
using facts =
    typed<param<kind<T>::value, sizeof(T), alignof(T), kind<typename plain<Pointee>::type>::value,
                size<typename plain<Pointee>::type>::value, plain<Pointee>::value>,
          T>;

template <class T> struct describe {
    using type = facts<T, void>;
};
template <class T> struct describe<T *> {
    using type = facts<T *, T>;
};
template <class T> struct describe<T &> : describe<T *> {};

template <class... Params> struct list {};

/* An array's innermost type, without qualifiers. */
template <class T> struct innermost {
    using type = T;
};
template <class T, decltype(sizeof 0) n> struct innermost<T[n]> : innermost<T> {};
template <class T> using item = typename innermost<typename plain<T>::type>::type;

template <class T, class Name>
using variable =
    list<typed<param<kind<item<T>>::value, sizeof(item<T>), 0, none, 0, plain<T>::value>, Name>>;

/* These are used after the user's macros are defined, so they have reserved names. */
template <class... P> list<typename describe<P>::type...> __kernel(void (*)(P...));
template <class T> variable<T, item<T>> __variable(T *);
/* NVRTC allows no private or unnamed type in a probe's name. */
template <class T> variable<T, void> __nameless_variable(T *);

template <class List> __device__ char __probe;

} // namespace __kiln_types
