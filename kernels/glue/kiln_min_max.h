/* The part of <algorithm> that nvcc gives a file with no include. */
#pragma once

#include <utility>

namespace std {

template <class _Tp> constexpr const _Tp &min(const _Tp &__a, const _Tp &__b) {
    return __b < __a ? __b : __a;
}
template <class _Tp> constexpr const _Tp &max(const _Tp &__a, const _Tp &__b) {
    return __a < __b ? __b : __a;
}
template <class _Tp, class _Less>
constexpr const _Tp &min(const _Tp &__a, const _Tp &__b, _Less __less) {
    return __less(__b, __a) ? __b : __a;
}
template <class _Tp, class _Less>
constexpr const _Tp &max(const _Tp &__a, const _Tp &__b, _Less __less) {
    return __less(__a, __b) ? __b : __a;
}

} // namespace std
