/* What <tuple> and <array> share: the traits behind structured bindings, and std::get. */
#pragma once

#include <utility>

namespace std {

/* libcu++ declares these two with packs, for its own structured bindings. */
template <class... _Tp> struct tuple_size;
template <size_t __k, class... _Tp> struct tuple_element;

template <class _Tp, class = void> struct __const_size {};
template <class _Tp>
struct __const_size<_Tp, void_t<decltype(tuple_size<_Tp>::value)>>
    : integral_constant<size_t, tuple_size<_Tp>::value> {};
template <class _Tp> struct tuple_size<const _Tp> : __const_size<_Tp> {};
template <class _Tp> inline constexpr size_t tuple_size_v = tuple_size<_Tp>::value;
template <size_t __k, class _Tp> using tuple_element_t = typename tuple_element<__k, _Tp>::type;
template <size_t __k, class _Tp>
struct tuple_element<__k, const _Tp> : add_const<tuple_element_t<__k, _Tp>> {};

template <class _Ap, class _Bp> struct tuple_size<pair<_Ap, _Bp>> : integral_constant<size_t, 2> {};
template <class _Ap, class _Bp> struct tuple_element<0, pair<_Ap, _Bp>> : __result<_Ap> {};
template <class _Ap, class _Bp> struct tuple_element<1, pair<_Ap, _Bp>> : __result<_Bp> {};

} // namespace std

/* std::get for each kind of reference. `member` is element __k of `__x`. */
#define __KILN_GET_FROM(cv, ref, type, member, ...)                                                \
    template <size_t __k, __VA_ARGS__>                                                             \
    constexpr cv tuple_element_t<__k, type> ref get(cv type ref __x) noexcept {                    \
        return static_cast<cv tuple_element_t<__k, type> ref>(member);                             \
    }
#define __KILN_GET(type, member, ...)                                                              \
    __KILN_GET_FROM(, &, __KILN_TYPE(type), member, __VA_ARGS__)                                   \
    __KILN_GET_FROM(const, &, __KILN_TYPE(type), member, __VA_ARGS__)                              \
    __KILN_GET_FROM(, &&, __KILN_TYPE(type), member, __VA_ARGS__)
