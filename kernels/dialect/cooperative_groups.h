/* Cooperative groups: the grid, the block, tiles, and other groups of lanes within one warp. */
#pragma once
#pragma clang system_header

#include <stdint.h>

namespace cooperative_groups {

/* Any group within a block. The subclasses hide its methods with ones that fold to constants. */
class thread_group {
  public:
    /* No lanes means the whole block. */
    explicit thread_group(__kiln::lanes lanes) : __lanes(lanes) {}

    void sync() const { __lanes ? __kiln_warp_sync(__lanes) : __kiln_barrier(); }
    unsigned long long thread_rank() const {
        return __lanes ? __popcll(__lanes & ((1ull << __kiln_lane()) - 1)) : __rank_in_block();
    }
    unsigned long long num_threads() const { return __lanes ? __popcll(__lanes) : __block_size(); }
    unsigned long long size() const { return num_threads(); }

    static unsigned __rank_in_block() {
        return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
    }
    static unsigned __block_size() { return blockDim.x * blockDim.y * blockDim.z; }

    __kiln::lanes __lanes;
};

class thread_block : public thread_group {
    thread_block() : thread_group(0) {}
    friend thread_block this_thread_block();

  public:
    static void sync() { __kiln_barrier(); }
    /* The whole barrier is in the second of these. */
    struct arrival_token {};
    static arrival_token barrier_arrive() { return {}; }
    static void barrier_wait(arrival_token &&) { __kiln_barrier(); }
    static unsigned thread_rank() { return __rank_in_block(); }
    static unsigned num_threads() { return __block_size(); }
    static unsigned size() { return __block_size(); }
    static dim3 group_index() { return blockIdx; }
    static dim3 thread_index() { return threadIdx; }
    static dim3 dim_threads() { return blockDim; }
    static dim3 group_dim() { return blockDim; }
};

inline thread_block this_thread_block() { return {}; }

/* Tiles wider than a warp have shared memory of their own, so this is empty. */
template <unsigned max_block_size = 1024> struct block_tile_memory {};
template <unsigned n> thread_block this_thread_block(block_tile_memory<n> &) {
    return this_thread_block();
}

#if 1 /* if named: grid_group this_grid */
class grid_group {
  public:
    static bool is_valid() { return __kiln_is_cooperative(); }
    static void sync() {
        if (!is_valid()) __KILN_REFUSE_SYNC;
        __kiln_grid_barrier();
    }
    typedef unsigned arrival_token;
    static arrival_token barrier_arrive() { return __kiln_barrier(), 0; }
    static void barrier_wait(arrival_token &&) { sync(); }
    static unsigned long long num_blocks() { return 1ull * gridDim.x * gridDim.y * gridDim.z; }
    static unsigned long long block_rank() {
        return (1ull * blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
    }
    static unsigned long long thread_rank() {
        return block_rank() * thread_block::size() + thread_block::thread_rank();
    }
    static unsigned long long num_threads() { return num_blocks() * thread_block::size(); }
    static unsigned long long size() { return num_threads(); }
    static dim3 block_index() { return blockIdx; }
    static dim3 dim_blocks() { return gridDim; }
    static dim3 group_dim() { return gridDim; }
    static dim3 dim_threads() {
        return {gridDim.x * blockDim.x, gridDim.y * blockDim.y, gridDim.z * blockDim.z};
    }
    static dim3 thread_index() {
        return {blockIdx.x * blockDim.x + threadIdx.x, blockIdx.y * blockDim.y + threadIdx.y,
                blockIdx.z * blockDim.z + threadIdx.z};
    }
};

inline grid_group this_grid() { return {}; }
#endif
class __KILN_REFUSED("thread block clusters") cluster_group {};
__KILN_REFUSED("thread block clusters") thread_group this_cluster();

/* What tiles and coalesced groups share. Group::__pack turns a set of lanes into a set of ranks. */
template <class Group> class __lane_group : public thread_group {
  public:
    __lane_group(__kiln::lanes lanes, unsigned meta_rank, unsigned meta_size)
        : thread_group(lanes), __meta_rank(meta_rank), __meta_size(meta_size) {}

    void sync() const { __kiln_warp_sync(members()); }
    unsigned meta_group_rank() const { return __meta_rank; }
    unsigned meta_group_size() const { return __meta_size; }
    int any(int vote) const { return __any_sync(members(), vote); }
    int all(int vote) const { return __all_sync(members(), vote); }
    __kiln::lanes ballot(int vote) const { return self().__pack(__ballot_sync(members(), vote)); }
    template <class _Tp> __kiln::lanes match_any(_Tp value) const {
        return self().__pack(__match_any_sync(members(), value));
    }
    template <class _Tp> __kiln::lanes match_all(_Tp value, int &all) const {
        return self().__pack(__match_all_sync(members(), value, &all));
    }

    unsigned __meta_rank, __meta_size;

  private:
    const Group &self() const { return static_cast<const Group &>(*this); }
    __kiln::lanes members() const { return self().__members(); }
};

template <unsigned width, bool is_wide = (width > __KILN_WARP_SIZE)>
class __tile : public __lane_group<__tile<width>> {
    static_assert(!is_wide, __KILN_DEVICE_NAME " does not support tiles wider than a warp");

  public:
    __tile(unsigned parent_rank, unsigned parent_size)
        : __lane_group<__tile>(__members(), parent_rank / width,
                               (parent_size + width - 1) / width) {}

    static unsigned thread_rank() { return __kiln_lane() % width; }
    static constexpr unsigned num_threads() { return width; }
    static constexpr unsigned size() { return width; }

    template <class _Tp> _Tp shfl(_Tp value, int rank) const {
        return __kiln::shuffle(__members(), value, __kiln::lane_at(rank, width));
    }
    template <class _Tp> _Tp shfl_up(_Tp value, unsigned by) const {
        return __kiln::shuffle(__members(), value, __kiln::lane_up(by, width));
    }
    template <class _Tp> _Tp shfl_down(_Tp value, unsigned by) const {
        return __kiln::shuffle(__members(), value, __kiln::lane_down(by, width));
    }
    template <class _Tp> _Tp shfl_xor(_Tp value, unsigned flip) const {
        return __kiln::shuffle(__members(), value, __kiln::lane_xor(flip, width));
    }

    static unsigned __first() { return width == __KILN_WARP_SIZE ? 0 : __kiln_lane() & -width; }
    static __kiln::lanes __members() {
        return __kiln::lanes(-1) >> (__KILN_WARP_SIZE - width) << __first();
    }
    static __kiln::lanes __pack(__kiln::lanes lanes) { return lanes >> __first(); }
};

#ifdef __KILN_CPU__
#include "kiln_builtin/wide_tile.h"
#endif

template <unsigned width, class Parent = void> class thread_block_tile;

template <unsigned width> class thread_block_tile<width, void> : public __tile<width> {
    static_assert(width && !(width & (width - 1)), "a tile's size must be a power of two");

  public:
    using __tile<width>::__tile;
};

template <unsigned width, class Parent> class thread_block_tile : public thread_block_tile<width> {
  public:
    using thread_block_tile<width>::thread_block_tile;
};

template <unsigned width, class Parent>
thread_block_tile<width, Parent> tiled_partition(const Parent &parent) {
    return {(unsigned)parent.thread_rank(), (unsigned)parent.size()};
}

inline thread_block_tile<1> this_thread() { return {0, 1}; }

class coalesced_group : public __lane_group<coalesced_group> {
  public:
    using __lane_group::__lane_group;

    unsigned thread_rank() const { return __popcll(__lanes & ((1ull << __kiln_lane()) - 1)); }
    unsigned num_threads() const { return __popcll(__lanes); }
    unsigned size() const { return num_threads(); }

    template <class _Tp> _Tp shfl(_Tp value, unsigned rank) const {
        return __kiln::shuffle(__lanes, value,
                               __builtin_ctzll(__from_rank(__lanes, rank % size())));
    }
    template <class _Tp> _Tp shfl_up(_Tp value, unsigned by) const {
        return shfl(value, thread_rank() - (by <= thread_rank() ? by : 0));
    }
    template <class _Tp> _Tp shfl_down(_Tp value, unsigned by) const {
        return shfl(value, thread_rank() + (by < size() - thread_rank() ? by : 0));
    }

    __kiln::lanes __members() const { return __lanes; }
    __kiln::lanes __pack(__kiln::lanes lanes) const {
        __kiln::lanes ranks = 0, bit = 1;
        for (__kiln::lanes rest = __lanes; rest; rest &= rest - 1, bit <<= 1)
            ranks |= lanes & rest & -rest ? bit : 0;
        return ranks;
    }

    /* `lanes` without its first `rank` members. */
    static __kiln::lanes __from_rank(__kiln::lanes lanes, unsigned rank) {
        while (rank--) lanes &= lanes - 1;
        return lanes;
    }
};

inline coalesced_group coalesced_threads() { return {__activemask(), 0, 1}; }

inline coalesced_group tiled_partition(const coalesced_group &parent, unsigned width) {
    unsigned tile = parent.thread_rank() / width;
    __kiln::lanes from = coalesced_group::__from_rank(parent.__lanes, tile * width);
    return {from ^ coalesced_group::__from_rank(from, width), tile,
            (parent.size() + width - 1) / width};
}

inline thread_group tiled_partition(const thread_group &parent, unsigned width) {
    if (width - 1 >= __KILN_WARP_SIZE || width & (width - 1))
        __kiln_raise("tiled_partition: the size must be a power of two, at most a warp");
    if (parent.__lanes) return tiled_partition(coalesced_group(parent.__lanes, 0, 1), width);
    unsigned first = __kiln_lane() & -width, left = parent.size() - (parent.thread_rank() & -width);
    return thread_group(__kiln::lanes(-1) >> (__KILN_WARP_SIZE - min(width, left)) << first);
}

#if 1 /* if named: labeled_partition binary_partition */
template <class Group, class Label>
coalesced_group labeled_partition(const Group &parent, Label label) {
    __kiln::lanes peers = __match_any_sync(parent.__members(), label), first = peers & -peers;
    __kiln::lanes leaders = __ballot_sync(parent.__members(), first >> __kiln_lane() == 1);
    return {peers, (unsigned)__popcll(leaders & (first - 1)), (unsigned)__popcll(leaders)};
}

template <class Group> coalesced_group binary_partition(const Group &parent, bool vote) {
    __kiln::lanes yes = __ballot_sync(parent.__members(), vote),
                  no = __ballot_sync(parent.__members(), !vote);
    bool is_split = yes && no;
    return {vote ? yes : no, is_split && vote, 1u + is_split};
}
#endif

template <class Group> void sync(const Group &group) { group.sync(); }
template <class Group> void synchronize(const Group &group) { group.sync(); }
template <class Group> auto thread_rank(const Group &group) { return group.thread_rank(); }
template <class Group> auto group_size(const Group &group) { return group.size(); }

#if 1 /* if named: invoke_one* */
template <class Group, class Function, class... Arguments>
void invoke_one(const Group &group, Function &&function, Arguments &&...arguments) {
    if (group.thread_rank() == 0) function(std::forward<Arguments>(arguments)...);
}

template <class Group, class Function, class... Arguments>
auto invoke_one_broadcast(const Group &group, Function &&function, Arguments &&...arguments) {
    __kiln::given<decltype(function(std::forward<Arguments>(arguments)...))> result{};
    if (group.thread_rank() == 0) result = function(std::forward<Arguments>(arguments)...);
    return group.shfl(result, 0);
}
#endif

} // namespace cooperative_groups
