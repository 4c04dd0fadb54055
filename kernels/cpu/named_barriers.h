/* Barriers that only some of a block's warps take part in. */
#pragma once

#if 1 /* if named: __barrier_sync* __kiln_barrier_arrive meet_warps */

namespace __kiln {

/* A kernel has the first 16 barriers, and tiles wider than a warp have the rest. */
constexpr unsigned own_barriers = 16;

/* Returns the number of true votes among all the warps, if it waits for them. */
inline unsigned meet_warps(unsigned id, unsigned threads, bool waits, bool vote) {
    lanes present = __kiln_ballot(~0ull, true), votes = __kiln_ballot(~0ull, vote);
    unsigned leader = __builtin_ctzll(present), total = 0;
    __kiln_warp_sync(present);
    if (__kiln_lane() == leader)
        total = kiln_cpu_named_barrier(id, threads, waits, __builtin_popcountll(votes));
    __kiln_warp_sync(present);
    return __kiln_shuffle(present, total, leader);
}

inline unsigned meet_at_own(unsigned id, unsigned threads, bool waits, bool vote) {
    if (id >= own_barriers) __kiln_raise("a block has barriers 0 to 15, not %u", id);
    if (threads % 32) __kiln_raise("a barrier's thread count is %u, not a multiple of 32", threads);
    if (threads >= blockDim.x * blockDim.y * blockDim.z + 32)
        __kiln_raise("a barrier's thread count is %u, which is more than the block has", threads);
    return meet_warps(id, threads, waits, vote);
}

} // namespace __kiln

/* PTX's bar.sync, or bar.arrive if it does not wait. 0 threads means the whole block. */
inline void __kiln_named_barrier(unsigned id, unsigned threads, bool waits) {
    if (!id && !threads && waits)
        __kiln_barrier();
    else
        __kiln::meet_at_own(id, threads, waits, false);
}

/* PTX's bar.red.popc. */
inline unsigned __kiln_named_votes(unsigned id, unsigned threads, bool vote) {
    return !id && !threads ? __syncthreads_count(vote)
                           : __kiln::meet_at_own(id, threads, true, vote);
}

inline void __barrier_sync(unsigned id) { __kiln_named_barrier(id, 0, true); }
inline void __barrier_sync_count(unsigned id, unsigned threads) {
    __kiln_named_barrier(id, threads, true);
}
inline void __kiln_barrier_arrive(unsigned id, unsigned threads) {
    __kiln_named_barrier(id, threads, false);
}

#endif
