/* The instructions that involve memory or other threads. */
#pragma once

#include "operands.h"

namespace __kiln::ptx {

template <class M, class Register> char *address(Register base, u64 offset) {
    if constexpr (HAS(shared))
        return (char *)__cvta_shared_to_generic(as<u32>(base)) + offset;
    else
        return as<char *>(base) + offset;
}

template <class M> void fence() { HAS(cta) ? __threadfence_block() : __threadfence(); }

template <class M> void release() {
    if constexpr (HAS(release) || HAS(acq_rel)) fence<M>();
}

template <class M, class T> T acquired(T x) {
    if constexpr (HAS(acquire) || HAS(acq_rel)) __kiln_see_other_blocks();
    return x;
}

#define ATOMIC(operation, ...)                                                                     \
    release<M>(), acquired<M>(HAS(cta) ? atomic##operation##_block((T *)a, __VA_ARGS__)            \
                                       : atomic##operation((T *)a, __VA_ARGS__))

/* A volatile or atomic access moves up to 8 bytes at once. */
template <class T> constexpr int word_bytes = sizeof(T) < 8 ? sizeof(T) : 8;
template <class T> using words = vector<bits<word_bytes<T>>, sizeof(T) / word_bytes<T>>;

template <class T, class M> T load(char *from) {
    if constexpr (HAS(volatile) || HAS(relaxed) || HAS(acquire)) {
        words<T> all;
#pragma unroll
        for (int k = 0; k < sizeof all / word_bytes<T>; k++) {
            volatile auto *word = ((words<T> *)from)->elements + k;
            all.elements[k] = HAS(volatile) ? *word : __atomic_load_n(word, __ATOMIC_RELAXED);
        }
        return acquired<M>(__builtin_bit_cast(T, all));
    } else if constexpr (HAS(cg) || HAS(cv)) {
        return __ldcg((T *)from);
    } else {
        return *(T *)from;
    }
}

template <class M, class T> void store(char *to, T x) {
    if constexpr (HAS(volatile) || HAS(relaxed) || HAS(release)) {
        words<T> all = __builtin_bit_cast(words<T>, x);
        release<M>();
#pragma unroll
        for (int k = 0; k < sizeof all / word_bytes<T>; k++) {
            volatile auto *word = ((words<T> *)to)->elements + k;
            if constexpr (HAS(volatile))
                *word = all.elements[k];
            else
                __atomic_store_n(word, all.elements[k], __ATOMIC_RELAXED);
        }
    } else {
        *(T *)to = x;
    }
}

/* Copies `used` bytes, and fills the rest with zeros. */
template <class T> void copy_as(char *to, const char *from, u32 used) {
    if (used == sizeof(T)) {
        *(T *)to = *(const T *)from;
        return;
    }
    *(T *)to = {};
    for (u32 k = 0; k < used; k++) to[k] = from[k];
}
inline void copy(char *to, const char *from, u32 bytes, u32 used) {
    if (bytes == 4) copy_as<u32>(to, from, used);
    if (bytes == 8) copy_as<vector<u32, 2>>(to, from, used);
    if (bytes == 16) copy_as<vector<u32, 4>>(to, from, used);
}

/* An mbarrier's low half counts the arrivals that its phase still needs. Its high half has the
 * count for the next phase, and the phase's parity in the top bit. */
inline void start_barrier(char *barrier, u32 count) { *(u64 *)barrier = u64(count) << 32 | count; }

template <class M> u64 arrive(char *barrier, u32 count) {
    constexpr u64 parity = 1ull << 63;
    u64 taken = count + (HAS(arrive_drop) ? u64(count) << 32 : 0);
    __threadfence_block();
    u64 old = atomicAdd_block((u64 *)barrier, -taken);
    if (u32(old) == count) {
        __threadfence_block();
        atomicAdd_block((u64 *)barrier, parity + (((old - taken) & ~parity) >> 32));
    }
    return old;
}

template <class M> bool has_passed(char *barrier, u64 state) {
    return load<u64, with<_acquire>>(barrier) >> 63 != (HAS(parity) ? state & 1 : state >> 63);
}

template <class M> u32 barrier_vote(u32 number, u32 threads, bool vote) {
    u32 votes = __kiln_named_votes(number, threads, vote != HAS(and));
    return HAS(and) ? !votes : votes;
}

inline u32 warp_number() {
    return (threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z)) / __KILN_WARP_SIZE;
}

/* `limits` has the last lane to read from, and in its second byte the bits that pick a segment. */
template <class M> u32 shuffle_lane(u32 x, u32 where, u32 limits, u32 group, bool &is_in_range) {
    s32 lane = __kiln_lane(), by = where & 31, segments = limits >> 8 & 31;
    s32 first = lane & segments, limit = first | (limits & 31 & ~segments);
    s32 from = HAS(up)     ? lane - by
               : HAS(down) ? lane + by
               : HAS(bfly) ? lane ^ by
                           : first | (by & ~segments);
    is_in_range = HAS(up) ? from >= limit : from <= limit;
    return __kiln_shuffle(group, x, is_in_range ? from : lane);
}

template <class T> u32 match_all(T x, u32 group, bool &is_same) {
    int all;
    u32 lanes = __match_all_sync(group, x, &all);
    is_same = all;
    return lanes;
}

inline u32 elect(u32 group, bool &is_elected) {
    u32 leader = __ffs(__ballot_sync(group, true)) - 1;
    is_elected = leader == __kiln_lane();
    return leader;
}

} // namespace __kiln::ptx
