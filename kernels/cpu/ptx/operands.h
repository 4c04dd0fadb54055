/* How an instruction reads and writes its registers, which hold only bits. */
#pragma once

namespace __kiln::ptx {

typedef int s32;
typedef unsigned u32;
typedef long long s64;
typedef unsigned long long u64;
using __kiln::s16, __kiln::s8, __kiln::u16, __kiln::u8;

// clang-format off
struct _cvt; struct _ftz; struct _sat; struct _relu; struct _satfinite; struct _NaN;
struct _rn; struct _rz; struct _rm; struct _rp; struct _rna;
struct _rni; struct _rzi; struct _rmi; struct _rpi;
struct _eq; struct _ne; struct _lt; struct _le; struct _gt; struct _ge;
struct _equ; struct _neu; struct _ltu; struct _leu; struct _gtu; struct _geu;
struct _lo; struct _ls; struct _hi; struct _hs; struct _num; struct _nan;
struct _and; struct _or; struct _xor; struct _add; struct _min; struct _max; struct _popc;
struct _finite; struct _infinite; struct _number; struct _notanumber; struct _normal;
struct _cc; struct _clamp; struct _shiftamt;
struct _f4e; struct _b4e; struct _rc8; struct _ecl; struct _ecr; struct _rc16;
struct _to; struct _shared; struct _volatile; struct _cg; struct _cv; struct _cta;
struct _relaxed; struct _acquire; struct _release; struct _acq_rel;
struct _arrive_drop; struct _parity; struct _up; struct _down; struct _bfly; struct _trans;
// clang-format on

/* An instruction's modifiers. */
template <class... Words> struct with {
    template <class Word> static constexpr bool has = (__is_same(Word, Words) || ...);
    static constexpr rounding mode = has<_rz> || has<_rzi>   ? rz
                                     : has<_rm> || has<_rmi> ? rd
                                     : has<_rp> || has<_rpi> ? ru
                                                             : rn;
};
#define HAS(word) M::template has<_##word>

template <bool, class A, class B> struct choice {
    typedef A type;
};
template <class A, class B> struct choice<false, A, B> {
    typedef B type;
};
template <bool first, class A, class B> using either = typename choice<first, A, B>::type;

template <int bytes, class T8, class T16, class T32, class T64>
using sized = either<bytes <= 2, either<bytes == 1, T8, T16>, either<bytes == 4, T32, T64>>;
template <int bytes> using bits = sized<bytes, u8, u16, u32, u64>;
/* An integer of another size, which is signed if T is. */
template <class T, int bytes>
using piece = either<__is_signed(T), sized<bytes, s8, s16, s32, s64>, bits<bytes>>;
template <class T> using wide = piece<T, 2 * sizeof(T)>;
template <class T> using wrapping = either<sizeof(T) == 8, u64, u32>;

/* The 16-bit floats are classes, and are computed as floats. */
template <class T> constexpr bool is_short = __is_empty(T);
template <class T> constexpr bool is_real = __is_floating_point(T) || is_short<T>;
template <class T> using real = either<is_short<T>, float, T>;

template <class T, int count> struct alignas(sizeof(T) * count) vector {
    T elements[count];
};

/* The low bits of a register, as a T. A float that was written as a number is converted. */
template <class T, class From> T as(From x) {
    if constexpr (__is_floating_point(From) && __is_floating_point(T))
        return x;
    else if constexpr (__is_floating_point(From))
        return T(__builtin_bit_cast(bits<sizeof x>, x));
    else if constexpr (__is_floating_point(T))
        return __builtin_bit_cast(T, as<bits<sizeof(T)>>(x));
    else if constexpr (__is_pointer(From) != __is_pointer(T))
        return T(u64(x));
    else
        return T(x);
}

template <class Register, class T> void set(Register &to, T x) { to = as<Register>(x); }

template <class T> T flush(T x, T least_normal) {
    return fabs(x) < least_normal ? copysign(T(0), x) : x;
}
template <class T> T flush(T x) { return flush<T>(x, sizeof x == 4 ? 0x1p-126 : 0x1p-1022); }

template <class T, class M, class Register> real<T> get(Register from) {
    if constexpr (is_short<T>)
        return T::template widen < HAS(ftz) && !HAS(cvt) > (as<u16>(from));
    else if constexpr (is_real<T> && HAS(ftz))
        return flush(as<T>(from));
    else
        return as<T>(from);
}

template <class T, class M, class Value> auto put(Value x) {
    if constexpr (is_real<T> && HAS(sat)) x = x > 0 ? (x < 1 ? x : 1) : 0;
    if constexpr (HAS(relu)) x = x <= 0 ? 0 : x;
    if constexpr (is_short<T>)
        return T::template narrow<M>(x);
    else if constexpr (is_real<T> && HAS(ftz))
        return flush(T(x));
    else
        return T(x);
}

/* {a, b} is a vector's elements, or a number's pieces from the lowest up. */
template <class T, int count, class... Registers>
vector<T, count> join(vector<T, count> *, Registers... from) {
    return {{as<T>(from)...}};
}
template <class T, class... Registers> T join(T *, Registers... from) {
    typedef bits<sizeof(T) / sizeof...(from)> Piece;
    T whole = 0;
    int k = 0;
    ((whole |= T(as<Piece>(from)) << 8 * sizeof(Piece) * k++), ...);
    return whole;
}

template <int count, class T> T element(const vector<T, count> &whole, int k) {
    return whole.elements[k];
}
template <int count, class T> bits<sizeof(T) / count> element(T whole, int k) {
    return whole >> 8 * sizeof(T) / count * k;
}

} // namespace __kiln::ptx
