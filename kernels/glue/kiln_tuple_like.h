/* What <tuple> and <array> share: their forms of std::get. */
#pragma once

#include <utility>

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
