/* Prefix sums over a tile or a coalesced group. */
#pragma once
#pragma clang system_header

#include <cooperative_groups/reduce.h>

namespace cooperative_groups {

/* The totals up to this thread: with its own value, and without. Without it, the first thread's
 * total means nothing. */
template <class _Tp> struct __prefixes {
    _Tp with, without;
};

template <class Group, class _Tp, class Operation>
auto __scan_both(const Group &group, _Tp value, Operation operation) {
    auto total = __scan(group, value, operation);
    return __prefixes<decltype(total)>{total, group.shfl_up(total, 1)};
}

template <unsigned width, class Parent, class _Tp, class Operation>
__attribute__((enable_if(width > __KILN_WARP_SIZE, ""))) auto
__scan_both(const thread_block_tile<width, Parent> &tile, _Tp value, Operation operation) {
    constexpr unsigned warps = width / __KILN_WARP_SIZE;
    thread_block_tile<__KILN_WARP_SIZE> lanes(0, 1);
    unsigned warp = tile.thread_rank() / __KILN_WARP_SIZE;
    auto own = __scan_both(lanes, value, operation);
    auto each = tile.__from_warp(lanes.shfl(own.with, __KILN_WARP_SIZE - 1), __kiln_lane() % warps);
    auto before =
        lanes.shfl(__scan(thread_block_tile<warps>(0, 1), each, operation), (warp - 1) % warps);
    if (!warp) return own;
    return decltype(own){operation(before, own.with),
                         __kiln_lane() ? operation(before, own.without) : before};
}

template <class Group, class _Tp, class Operation = plus<_Tp>>
auto inclusive_scan(const Group &group, _Tp value, Operation operation = {}) {
    if constexpr (__is_base_of(thread_group, Group))
        return __scan(group, value, operation);
    else
        return __scan_both(group, value, operation).with;
}

/* The first thread gets a zero, whatever the operation. */
template <class Group, class _Tp, class Operation = plus<_Tp>>
auto exclusive_scan(const Group &group, _Tp value, Operation operation = {}) {
    auto before = __scan_both(group, value, operation).without;
    return group.thread_rank() ? before : decltype(before){};
}

#if 1 /* if named: inclusive_scan_update exclusive_scan_update */
/* These start from what an atomic holds, and combine the group's total into it. */
template <class Group, class Atomic, class _Tp, class Operation>
auto __scan_from(const Group &group, Atomic &to, _Tp value, Operation operation) {
    auto own = __scan_both(group, value, operation);
    auto old = own.with;
    if (group.thread_rank() == group.size() - 1) old = __update(to, old, operation);
    old = group.shfl(old, group.size() - 1);
    return decltype(own){operation(old, own.with),
                         group.thread_rank() ? operation(old, own.without) : old};
}
template <class Group, class Atomic, class _Tp, class Operation = plus<_Tp>>
auto inclusive_scan_update(const Group &group, Atomic &&to, _Tp value, Operation operation = {}) {
    return __scan_from(group, to, value, operation).with;
}
template <class Group, class Atomic, class _Tp, class Operation = plus<_Tp>>
auto exclusive_scan_update(const Group &group, Atomic &&to, _Tp value, Operation operation = {}) {
    return __scan_from(group, to, value, operation).without;
}
#endif

} // namespace cooperative_groups
