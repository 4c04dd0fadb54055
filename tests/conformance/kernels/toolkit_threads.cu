// libcu++'s atomics, barriers and pipelines.
// grid 2
// block 64
// args u32[8] u32[512]
// AMD lacks inline PTX
#include <cooperative_groups.h>
#include <cuda/atomic>
#include <cuda/barrier>
#include <cuda/pipeline>

#include "sweep.h"

#pragma nv_diag_suppress static_var_with_dynamic_init

extern "C" __global__ void run(unsigned *out, const unsigned *in) {
    Sweep s{out + 2};
    auto block = cooperative_groups::this_thread_block();
    unsigned t = threadIdx.x;
    cuda::atomic_ref<unsigned, cuda::thread_scope_device>(out[0]).fetch_max(in[s.thread]);
    cuda::atomic_ref<unsigned char>(*(unsigned char *)(out + 1)).fetch_add(t % 3, cuda::memory_order_relaxed);

    __shared__ cuda::barrier<cuda::thread_scope_block> barrier;
    __shared__ cuda::pipeline_shared_state<cuda::thread_scope_block, 2> state;
    __shared__ unsigned tiles[2][64], flag, message;
    if (!t) init(&barrier, 64), flag = 0;
    block.sync();
    cuda::memcpy_async(block, tiles[0], in, sizeof tiles[0], barrier);
    barrier.arrive_and_wait();
    s.put(tiles[0][63 - t]);
    barrier.wait(barrier.arrive());

    auto pipeline = cuda::make_pipeline(block, &state);
    for (unsigned k = 0; k < 4; k++) {
        pipeline.producer_acquire();
        cuda::memcpy_async(block, tiles[k % 2], in + 64 * (k + 1), sizeof tiles[0], pipeline);
        pipeline.producer_commit();
        pipeline.consumer_wait();
        s.put(tiles[k % 2][t ^ 33]);
        pipeline.consumer_release();
    }

    cuda::atomic_ref<unsigned, cuda::thread_scope_block> is_sent(flag);
    if (t == 63) message = 42, is_sent.store(1, cuda::memory_order_release);
    while (!is_sent.load(cuda::memory_order_acquire)) {}
    s.put(message);
}
