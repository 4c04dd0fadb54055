/* Warps of 64 lanes. Each block here is one whole warp and a partial one. */
#include "one_block.h"

enum { LANES = 64, THREADS = 104 };

static const uint64_t even_lanes = 0x5555555555555555;

static uint64_t *run_wide(const char *text) {
    return run((kiln_source){.text = text, .warp_size = LANES}, THREADS);
}

static uint64_t present(uint64_t thread) {
    return thread < LANES ? UINT64_MAX : ((uint64_t)1 << (THREADS - LANES)) - 1;
}

static void masks_have_64_bits(void **state) {
    (void)state;
    uint64_t *out = run_wide(
        KERNEL(unsigned t = threadIdx.x; out += 5 * t; out[0] = warpSize; out[1] = __activemask();
               out[2] = __ballot_sync(~0ull, t % 2 == 0); out[3] = __match_any_sync(~0ull, t % 2);
               out[4] = __any_sync(0xffffffff, t == 63);));
    for (uint64_t t = 0; t < THREADS; t++) {
        uint64_t alike = t % 2 ? ~even_lanes : even_lanes;
        uint64_t want[] = {LANES, present(t), even_lanes & present(t), alike & present(t),
                           t < LANES};
        assert_memory_equal(out + 5 * t, want, sizeof want);
    }
}

static void shuffles_cross_the_middle(void **state) {
    (void)state;
    uint64_t *out = run_wide(
        KERNEL(unsigned t = threadIdx.x; out += 5 * t; if (t >= 64) return;
               out[0] = __shfl_sync(~0ull, t, 50); out[1] = __shfl_xor_sync(~0ull, t + 0.5, 33);
               out[2] = __shfl_up_sync(~0ull, t, 40); out[3] = __shfl_down_sync(0xffffffff, t, 1);
               out[4] = __shfl_down_sync(~0ull, t, 1, 32);));
    for (uint64_t t = 0; t < LANES; t++) {
        uint64_t want[] = {50, t ^ 33, t < 40 ? t : t - 40, t + (t != 63), t + (t % 32 != 31)};
        assert_memory_equal(out + 5 * t, want, sizeof want);
    }
}

static void reductions_cover_the_lanes_of_their_mask(void **state) {
    (void)state;
    uint64_t *out = run_wide(
        KERNEL(unsigned t = threadIdx.x; out += 2 * t; out[0] = __reduce_add_sync(~0ull, t);
               __syncwarp(); if (t % 2 == 0) out[1] = __reduce_max_sync(0x5555555555555555, t);));
    for (uint64_t t = 0; t < THREADS; t++) {
        assert_int_equal(out[2 * t], t < LANES ? 63 * 32 : (64 + 103) * 20);
        if (t % 2 == 0) assert_int_equal(out[2 * t + 1], t < LANES ? 62 : 102);
    }
}

static void tiles_of_32_and_64_work(void **state) {
    (void)state;
    uint64_t *out = run_wide("#include <cooperative_groups/scan.h>\n" KERNEL(
        using namespace cooperative_groups; unsigned t = threadIdx.x; out += 3 * t;
        if (t >= 64) return; auto whole = tiled_partition<64>(this_thread_block());
        auto half = tiled_partition<32>(whole); out[0] = inclusive_scan(whole, t);
        out[1] = reduce(half, t, greater<unsigned>()); out[2] = half.ballot(t == 33);));
    for (uint64_t t = 0; t < LANES; t++) {
        uint64_t want[] = {t * (t + 1) / 2, t | 31, t / 32 * 2};
        assert_memory_equal(out + 3 * t, want, sizeof want);
    }
}

TEST_MAIN(cmocka_unit_test(masks_have_64_bits), cmocka_unit_test(shuffles_cross_the_middle),
          cmocka_unit_test(reductions_cover_the_lanes_of_their_mask),
          cmocka_unit_test(tiles_of_32_and_64_work))
