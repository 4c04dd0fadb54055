/* A tile of several warps, which meet at a named barrier. It is part of cooperative_groups.h. */
#pragma once

#if 1 /* if named: thread_block_tile tiled_partition */

template <unsigned width> class __tile<width, true> {
    static_assert(width <= 512, "a tile has at most 512 threads");
    unsigned meta_rank, meta_size;

    static unsigned place() { return thread_block::thread_rank() / width; }

    /* Each tile of each width has a barrier of its own. */
    static unsigned meet(bool vote) {
        return __kiln::meet_warps(__kiln::own_barriers + 1024 / width + place(), width, true, vote);
    }

  public:
    __tile(unsigned parent_rank, unsigned parent_size)
        : meta_rank(parent_rank / width), meta_size((parent_size + width - 1) / width) {}

    static unsigned thread_rank() { return thread_block::thread_rank() % width; }
    static constexpr unsigned num_threads() { return width; }
    static constexpr unsigned size() { return width; }
    unsigned meta_group_rank() const { return meta_rank; }
    unsigned meta_group_size() const { return meta_size; }

    static void sync() { meet(false); }
    static int any(int vote) { return meet(vote) != 0; }
    static int all(int vote) { return meet(!vote) == 0; }

    /* All threads must name the same rank. */
    template <class _Tp> static _Tp shfl(_Tp value, unsigned rank) {
        return __from_warp(__kiln::shuffle(-1, value, rank % __KILN_WARP_SIZE),
                           rank % width / __KILN_WARP_SIZE);
    }

    /* The value that the first lane of one of the tile's warps gives. */
    template <class _Tp> static _Tp __from_warp(_Tp value, unsigned warp) {
        __shared__ unsigned room[1024 / __KILN_WARP_SIZE][(sizeof(_Tp) + 3) / 4];
        if (!__kiln_lane())
            __builtin_memcpy(room[thread_block::thread_rank() / __KILN_WARP_SIZE], &value,
                             sizeof value);
        sync();
        __builtin_memcpy(&value, room[place() * (width / __KILN_WARP_SIZE) + warp], sizeof value);
        sync();
        return value;
    }
};

#endif
