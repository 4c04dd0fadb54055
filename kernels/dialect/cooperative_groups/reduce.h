/* Reductions over a tile or a coalesced group. */
#pragma once
#pragma clang system_header

#include <cooperative_groups.h>

namespace cooperative_groups {

#define __KILN_OPERATION(name, ...)                                                                \
    template <class _Tp> struct name {                                                             \
        _Tp operator()(_Tp a, _Tp b) const { return __VA_ARGS__; }                                 \
    }
__KILN_OPERATION(plus, a + b);
__KILN_OPERATION(less, b < a ? b : a);
__KILN_OPERATION(greater, a < b ? b : a);
__KILN_OPERATION(bit_and, a &b);
__KILN_OPERATION(bit_or, a | b);
__KILN_OPERATION(bit_xor, a ^ b);
#undef __KILN_OPERATION

template <class Group, class _Tp, class Operation>
auto __scan(const Group &group, _Tp value, Operation operation) {
    decltype(operation(value, value)) total = value;
    for (unsigned by = 1; by < group.size(); by *= 2) {
        auto before = group.shfl_up(total, by);
        if (group.thread_rank() >= by) total = operation(total, before);
    }
    return total;
}

template <unsigned width, class _Tp, class Operation>
auto reduce(const thread_block_tile<width> &tile, _Tp value, Operation operation) {
    decltype(operation(value, value)) total = value;
    if constexpr (width > __KILN_WARP_SIZE) {
        total =
            tile.__from_warp(reduce(thread_block_tile<__KILN_WARP_SIZE>(0, 1), total, operation),
                             __kiln_lane() % (width / __KILN_WARP_SIZE));
        return reduce(thread_block_tile<width / __KILN_WARP_SIZE>(0, 1), total, operation);
    } else {
#pragma unroll
        for (unsigned flip = width / 2; flip; flip /= 2)
            total = operation(total, tile.shfl_xor(total, flip));
        return total;
    }
}

template <class _Tp, class Operation>
auto reduce(const coalesced_group &group, _Tp value, Operation operation) {
    return group.shfl(__scan(group, value, operation), group.size() - 1);
}

#if 1 /* if named: __update reduce_update_async reduce_store_async */
/* Combines a value into a cuda::atomic or a cuda::atomic_ref, and returns what that held. */
template <class Atomic, class _Tp, class Operation>
_Tp __update(Atomic &to, _Tp value, Operation operation) {
    _Tp old = to.load();
    while (!to.compare_exchange_weak(old, operation(old, value))) {
    }
    return old;
}

template <class Group, class Atomic, class _Tp, class Operation>
void reduce_update_async(const Group &group, Atomic &&to, _Tp value, Operation operation) {
    auto total = reduce(group, value, operation);
    if (group.thread_rank() == 0) __update(to, total, operation);
}

template <class Group, class Place, class _Tp, class Operation>
void reduce_store_async(const Group &group, Place &&to, _Tp value, Operation operation) {
    auto total = reduce(group, value, operation);
    if (group.thread_rank()) return;
    if constexpr (__is_pointer(__kiln::given<Place>))
        *to = total;
    else
        to.store(total);
}
#endif

} // namespace cooperative_groups
